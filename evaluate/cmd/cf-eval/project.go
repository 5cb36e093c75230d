package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/source"
	"github.com/counterfactual-agent/cf/snapshot"
)

// projectService is the service of the verbs that read a project. It has no data root,
// since the private copies of a project's versions lie outside any.
type projectService struct {
	config   snapshot.Config
	confined *snapshot.Store
	store    *snapshot.Store
	service  *evaluate.Service
}

func (p *projectService) start(config snapshot.Config, confined *snapshot.Store) {
	p.config, p.confined = config, confined
	config.DataRoot = ""
	p.store = snapshot.New(config)
	p.service = evaluate.New(config.StateRoot, p.store, nil)
}

// open returns the service. A database that the user names stays inside the data root, as everywhere.
func (p *projectService) open(ctx context.Context, files *evaluate.ProjectFiles) (*evaluate.Service, error) {
	files.Sources = source.Reader{}
	if p.config.DataRoot == "" {
		return p.service, nil
	}
	for i, path := range files.DatabasePaths {
		_, release, err := p.confined.Inspect(ctx, path)
		if err != nil {
			return nil, err
		}
		release()
		if filepath.IsAbs(path) {
			continue
		}
		if files.DatabasePaths[i], err = filepath.Abs(filepath.Join(p.config.DataRoot, path)); err != nil {
			return nil, err
		}
	}
	return p.service, nil
}

func (p *projectService) Close() error { return errors.Join(p.service.Close(), p.store.Close()) }
