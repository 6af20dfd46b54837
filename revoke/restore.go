package revoke

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/revoke/internal/editor"
	"github.com/keysweep/keysweep/revoke/internal/safewrite"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
	"github.com/keysweep/keysweep/scan"
)

var (
	errReplaced = errors.New("the file has been replaced by another")
	errGone     = errors.New("the file has been removed since the run")
)

func describeRestore(s Step) string {
	switch s.Action {
	case DopplerDelete:
		return fmt.Sprintf("%s in Doppler config %s", s.Secret, s.Doppler)
	case Reload, Restart:
		return display.Command(s.Command...)
	}
	return s.Path
}

// restore says "left" where someone has changed the place since, and "failed" where it is worth trying again.
func (r *run) restore(ctx context.Context, root *safewrite.Root, entry undofile.Entry) (result string, err error) {
	result = stepRestored
	if s := entry.Secret; s != nil {
		client, _ := r.doppler() // the caller has checked it
		err = client.Restore(ctx, s.Scope, doppler.Secret{Name: s.Name, Raw: secret.New(s.Raw), Visibility: s.Visibility, Note: s.Note, Type: s.Type})
	} else {
		var paths []string
		for _, step := range r.plan.Steps {
			paths = append(paths, step.Path)
		}
		for range editTries {
			if result, err = restoreFile(root, entry.File, paths); !errors.Is(err, safewrite.ErrChanged) {
				break
			}
		}
	}
	for _, changed := range []error{errReplaced, errGone, editor.ErrConflict, safewrite.ErrChanged, safewrite.ErrLink, safewrite.ErrFolder, doppler.ErrChanged} {
		if errors.Is(err, changed) {
			return stepLeft, err
		}
	}
	if err != nil {
		return stepFailed, err
	}
	return result, nil
}

func restoreFile(root *safewrite.Root, saved *undofile.File, paths []string) (result string, err error) {
	name := string(saved.Path)
	file, err := root.Open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && saved.Removed:
		if err = root.Create(name, saved.Meta, saved.Before); errors.Is(err, fs.ErrNotExist) && saved.Cache {
			return stepUnneeded, nil
		}
		return stepRestored, err
	case errors.Is(err, fs.ErrNotExist):
		return "", errGone
	case err != nil:
		return "", err
	}
	defer file.Close() //nolint:errcheck // each change is synced
	// Else an account could swap in a file of its own, to be given a key that it could not read.
	if file.UID != saved.Meta.UID {
		return "", errReplaced
	}
	if saved.Patches != nil {
		var patches []safewrite.Patch
		for _, patch := range saved.Patches {
			patches = append(patches, safewrite.Patch{Offset: patch.Offset, Old: patch.New, New: patch.Old})
		}
		return stepRestored, file.Overwrite(patches, paths...)
	}
	current, err := file.Content(maxRemoved)
	restored := saved.Before
	switch {
	case err != nil:
		return "", err
	case bytes.Equal(current, saved.Before):
	case saved.Removed && saved.Cache: // one that was fetched since lacks the keys
	case saved.Removed:
		return "", errReplaced
	case !bytes.Equal(current, saved.After):
		if restored, err = editor.Merge(placeOf(scan.Sighting{Path: name, Format: saved.Format}), saved.Before, saved.After, current); err != nil {
			return "", err
		}
	}
	if bytes.Equal(current, restored) {
		return stepUnneeded, nil
	}
	return stepRestored, file.Replace(current, restored)
}
