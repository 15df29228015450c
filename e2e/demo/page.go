package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// startPages runs backflow ui on the repository. It prints that page's address and the hub's, once both show the last
// edit and the finding.
func (d *demo) startPages(ctx context.Context) error {
	policyFile, err := d.checkPolicy(ctx)
	if err != nil {
		return err
	}
	address := fleet.FreeAddress()
	process, err := d.Run("ui", nil, d.binary,
		"ui", "--repo", d.repo.Dir, "--bind-address", address, "--cache-dir", d.cacheDir(), "--policy", policyFile)
	if err != nil {
		return err
	}
	d.localPage = fleet.Page{URL: "http://" + address, Client: http.DefaultClient}
	err = fleet.Await(ctx, time.Minute, func() error {
		return errors.Join(process.Alive(), checkShowsLastEdit(ctx, d.localPage), checkShowsLastEdit(ctx, d.hubPage),
			checkShowsFinding(ctx, d.localPage), checkShowsFinding(ctx, d.hubPage))
	})
	if err != nil {
		return err
	}
	fmt.Printf("\n$ backflow ui --repo %s --policy %s\nThe history is at %s/\n",
		d.repo.Dir, policyFile, d.localPage.URL)
	fmt.Printf("\nThe hub serves it too, with the fleet's health, at %s/\nSign in there with the token %s\n",
		d.hubPage.URL, d.hubPage.Token)
	return nil
}

func checkShowsLastEdit(ctx context.Context, page fleet.Page) error {
	const lastEdit = "key checkout changed"
	status, body, err := page.Get(ctx, "/")
	if err == nil && !strings.Contains(body, lastEdit) {
		return fmt.Errorf("%s answers %d, and lacks %q", page.URL, status, lastEdit)
	}
	return err
}
