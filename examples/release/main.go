// Command release builds an archive of the five binaries, the skill and the licences for
// each platform, without cgo. Run it from the top of the repository:
//
//	go run ./examples/release --version 1.2.0
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	skill         = "skills/counterfactual-learning"
	commands      = "github.com/counterfactual-agent/cf/.../cmd/..."
	versionSymbol = "github.com/counterfactual-agent/cf/snapshot/kit/cli.version"
)

var allPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	version := pflag.String("version", "dev", "The version that the archives and binaries carry.")
	output := pflag.String("output", ".dist", "The folder for the archives and SHA256SUMS.")
	platforms := pflag.StringSlice("platforms", allPlatforms, "The platforms to build.")
	pflag.Parse()
	log.SetFlags(0)
	if err := release(*version, *output, *platforms); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(version, output string, platforms []string) error {
	if !regexp.MustCompile(`^[\w.+-]+$`).MatchString(version) {
		return fmt.Errorf("--version %q may hold only letters, digits and . + - _", version)
	}
	if _, err := os.Stat(skill); err != nil {
		return errors.New("run this from the top of the repository")
	}
	if err := os.MkdirAll(output, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		if !slices.Contains(allPlatforms, platform) {
			return fmt.Errorf("--platforms: %q is not one of %s", platform, strings.Join(allPlatforms, ", "))
		}
		goos, goarch, _ := strings.Cut(platform, "/")
		name, content, err := target{goos, goarch}.archive(version)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(output, name), content, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), name)
		fmt.Println(filepath.Join(output, name))
	}
	return os.WriteFile(filepath.Join(output, "SHA256SUMS"), sums.Bytes(), 0o644)
}

type target struct{ goos, goarch string }

// archive returns the name and content of an archive that unpacks into one folder.
func (t target) archive(version string) (string, []byte, error) {
	stage, err := os.MkdirTemp("", "release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	name := strings.Join([]string{"counterfactual-agent", version, t.goos, t.goarch}, "_")
	if err := t.fill(filepath.Join(stage, name), version); err != nil {
		return "", nil, err
	}
	pack, extension := packTar, ".tar.gz"
	if t.goos == "windows" {
		pack, extension = packZip, ".zip"
	}
	var content bytes.Buffer
	err = pack(&content, os.DirFS(stage))
	return name + extension, content.Bytes(), err
}

func (t target) fill(dir, version string) error {
	if err := os.CopyFS(filepath.Join(dir, skill), os.DirFS(skill)); err != nil {
		return err
	}
	if _, err := t.goCommand("build", "-trimpath", "-ldflags", "-s -w -X "+versionSymbol+"="+version, "-o", dir, commands); err != nil {
		return err
	}
	own, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	others, err := t.linkedLicences()
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, "LICENSE"), own, 0o644),
		os.WriteFile(filepath.Join(dir, "THIRD_PARTY_LICENSES"), others, 0o644))
}

// linkedLicences gathers the licence of each module in the binaries, as those licences require.
func (t target) linkedLicences() ([]byte, error) {
	listing, err := t.goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", commands)
	if err != nil {
		return nil, err
	}
	var all bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listing))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file.IsDir() || !licenceName.MatchString(file.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, file.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&all, "==== %s: %s\n\n%s\n", module, file.Name(), text)
		}
	}
	return all.Bytes(), nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

func (t target) goCommand(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.goos, "GOARCH="+t.goarch)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(output), nil
}
