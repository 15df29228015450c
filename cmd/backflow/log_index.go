package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
)

// briefIndexing is how long log indexes for a user who did not want the whole history.
const briefIndexing = time.Second

// waitForIndex lets the index fill for the next run. The list has been printed, so nothing here is an error.
func (c *logCommand) waitForIndex(ctx context.Context, index *view.LogIndex, endedEarly bool) {
	select {
	case <-index.Fill():
	case <-time.After(briefIndexing):
		stdout, isFile := c.out.writer.(*os.File)
		if endedEarly || isFile && isClosedByReader(stdout) {
			return
		}
		if isFile {
			// A program that reads the list from a pipe need not wait.
			_ = stdout.Close()
		}
	}
	stop := showProgress(func() string {
		return fmt.Sprintf("Indexed %d commits for the next run; Ctrl-C keeps those", index.Indexed(ctx))
	})
	err := index.Wait()
	stop()
	noteCacheFailure(ctx, err)
}

func noteCacheFailure(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		notef("%s.", repository.CacheWarning(err))
	}
}
