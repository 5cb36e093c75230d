# What the application guarantees beyond its schema.
parameters:
  limit: {check: limit BETWEEN 1 AND 100}
# The application turns them on for every connection, and so for goose.
foreign_keys: true
