package main

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"clp/internal/ui/board"
	"clp/internal/ui/terminal"
)

func (a *app) boardCommand() *cobra.Command {
	var outputFile string
	command := &cobra.Command{
		Use:   "board",
		Short: "Write one HTML page with the queue, every change's artifacts, canon and the track record",
		Long: "The page needs no server and loads nothing, so it opens from disk or as a CI run's attachment.\n" +
			"By default it goes under git's own directory. It replaces an earlier board, and no other file.",
		Example: "  clp board\n  clp board --out ../board.html",
		Args:    cobra.NoArgs,
		RunE:    withArgs(func([]string) error { return a.writeBoard(outputFile) }),
	}
	command.Flags().StringVarP(&outputFile, "out", "o", "", "write the page to this `file`")
	return command
}

func (a *app) writeBoard(file string) error {
	w, err := a.openWorkspace()
	if err != nil {
		return err
	}
	if file == "" {
		file = w.Cache().Path("board.html")
	}
	if file, err = a.resolvePath(file); err != nil {
		return err
	}
	if err := board.Write(w, file); err != nil {
		return err
	}
	fileURL := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	a.printJSON(struct {
		File string `json:"file"`
		URL  string `json:"url"`
	}{file, fileURL.String()})
	a.out.Line("%s wrote the board: %s", terminal.StatusIcon(true), terminal.Cyan.Of(fileURL.String()))
	return nil
}
