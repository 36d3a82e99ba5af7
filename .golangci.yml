version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point down the layers of docs/architecture.md. The rule named after a layer exempts it and those above it.
    depguard:
      rules:
        processes:
          files: ["!**/internal/proc/*.go", "!**/bench/*.go", "!$test"]
          deny: [{ pkg: os/exec, desc: internal/proc starts every process }]
        commands:
          files: ["!**/cmd/clp/*.go"]
          deny: [{ pkg: github.com/spf13/cobra, desc: only cmd/clp has flags }]
        ui:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/ui/**"]
          deny: [{ pkg: clp/internal/ui, desc: imports point down }]
        setup:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/setup/**"]
          deny: [{ pkg: clp/internal/setup, desc: imports point down }]
        retro:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{ui,setup,retro}/**"]
          deny: [{ pkg: clp/internal/retro, desc: imports point down }]
        loop:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{setup,loop,retro}/**"]
          deny: [{ pkg: clp/internal/loop, desc: imports point down }]
        gate:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{ui,setup,retro,loop,gate}/**"]
          deny: [{ pkg: clp/internal/gate, desc: imports point down }]
        testquality:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{ui,setup,retro,loop,gate,testquality}/**"]
          list-mode: lax
          allow: [clp/internal/testquality/syntax] # a reader that imports only the base layer
          deny: [{ pkg: clp/internal/testquality, desc: imports point down }]
        runner:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{ui,setup,retro,loop,gate,testquality,runner}/**"]
          list-mode: lax
          allow: [clp/internal/runner/report] # a reader that imports only the base layer
          deny: [{ pkg: clp/internal/runner, desc: imports point down }]
        lifecycle:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{ui,setup,retro,loop,gate,testquality,runner,lifecycle}/**"]
          deny: [{ pkg: clp/internal/lifecycle, desc: imports point down }]
        workspace:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{ui,setup,retro,loop,gate,testquality,runner,lifecycle,workspace}/**"]
          deny: [{ pkg: clp/internal/workspace, desc: imports point down }]
        agent:
          files: ["!**/cmd/clp/*.go", "!**/e2e/*.go", "!**/internal/{ui,setup,retro,loop,gate,testquality,runner,lifecycle,workspace,agent}/**", "!**/review/*.go"]
          deny: [{ pkg: clp/internal/agent, desc: imports point down }]
        changes:
          files: ["**/changes/*.go"]
          list-mode: lax
          allow: [clp/backlog, clp/glossary, clp/spec, clp/templates, clp/internal/codec, clp/internal/config, clp/internal/files, clp/internal/finding, clp/internal/markdown, clp/internal/text]
          deny: [{ pkg: clp/, desc: changes reads a file source and writes nothing }]
        documents:
          files: ["**/{backlog,glossary,spec,spec/stepblock}/*.go"]
          list-mode: lax
          allow: [clp/spec, clp/internal/finding, clp/internal/markdown, clp/internal/text]
          deny: [{ pkg: clp/, desc: the parsers know no git and no terminal }]
        base:
          files: ["**/internal/{agent,codec,codediff,config,discovery,files,finding,git,markdown,proc,secret,storage,text,txn,runner/report,testquality/syntax}/**"]
          list-mode: lax
          allow: [clp/internal, clp/templates]
          deny: [{ pkg: clp/, desc: the base layer knows nothing of specs and changes }]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
