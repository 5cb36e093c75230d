CREATE TABLE "Advertisers" ("Id" INTEGER PRIMARY KEY, "Name" TEXT NOT NULL, "Billing Country" TEXT, "Parent Id" INTEGER REFERENCES "Advertisers");
CREATE TABLE "Campaigns" ("Id" INTEGER PRIMARY KEY, "Advertiser Id" INTEGER NOT NULL REFERENCES "Advertisers", "Name" TEXT NOT NULL, "State" TEXT NOT NULL, "Daily Budget" REAL, "Currency" TEXT NOT NULL);
CREATE TABLE "Rates" ("Currency" TEXT PRIMARY KEY, "To Euro" REAL NOT NULL);
CREATE TABLE "Daily Stats" ("Campaign Id" INTEGER NOT NULL REFERENCES "Campaigns", "Day" TEXT NOT NULL, "Views" INTEGER NOT NULL, "Clicks" INTEGER NOT NULL, "Spend Micros" INTEGER NOT NULL, PRIMARY KEY ("Campaign Id", "Day"));
CREATE TABLE "Clicks" ("Id" INTEGER PRIMARY KEY, "Campaign Id" INTEGER NOT NULL REFERENCES "Campaigns", "Visitor" TEXT, "At" INTEGER NOT NULL, "Fraud Score" REAL, "Referrer" TEXT NOT NULL);
