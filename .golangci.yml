version: "2"
run:
  build-tags: [interop, kustomize_disable_go_plugin_support]
linters:
  default: standard
  enable:
  - bodyclose
  - depguard
  - errorlint
  - gosec
  - lll
  - misspell
  - nolintlint
  - revive
  - unconvert
  settings:
    depguard:
      rules:
        apis:
          files: ["**/apis/**"]
          deny:
          - {pkg: github.com/backflow-hub/backflow/controllers, desc: the kinds depend only on each other}
          - {pkg: github.com/backflow-hub/backflow/engine, desc: the kinds depend only on each other}
          - {pkg: github.com/backflow-hub/backflow/providers, desc: the kinds depend only on each other}
        engine:
          files: ["**/engine/**"]
          deny:
          - {pkg: github.com/backflow-hub/backflow/apis, desc: the engine takes plain values}
          - {pkg: github.com/backflow-hub/backflow/controllers, desc: the engine takes plain values}
          - {pkg: github.com/backflow-hub/backflow/providers, desc: the engine takes plain values}
        history:
          files: ["**/engine/history/**", "!$test"]
          deny:
          - {pkg: github.com/backflow-hub/backflow/engine/restore, desc: history only reads}
        providers:
          files: ["**/providers/**"]
          deny:
          - {pkg: github.com/backflow-hub/backflow/controllers, desc: controllers drive providers}
          - {pkg: github.com/backflow-hub/backflow/engine, desc: the manager hands clusters to the engine}
        shared:
          files: ["**/internal/**", "!**/controllers/**"]
          deny:
          - {pkg: github.com/spf13/cobra, desc: flags and printing belong in cmd/backflow}
        product:
          files: ["!**/e2e/**", "!**/gittest/**", "!**/historytest/**", "!$test"]
          deny:
          - {pkg: github.com/backflow-hub/backflow/e2e, desc: only tests use the local fleet}
          - {pkg: os/exec, desc: the product runs no other program}
        fakes:
          deny:
          - {pkg: sigs.k8s.io/controller-runtime/pkg/client/fake, desc: test against a real API server}
          - {pkg: k8s.io/client-go/kubernetes/fake, desc: test against a real API server}
    gosec:
      # G104 repeats errcheck, and G115 flags every narrowing of a count or a length.
      excludes: [G104, G115]
    lll: {line-length: 120, tab-width: 4}
    staticcheck:
      dot-import-whitelist: [github.com/onsi/gomega]
  exclusions:
    rules:
    # Tests and the local fleet run programs and read files by computed names.
    - {path: "((^|/)(e2e|historytest)/|_test\\.go$)", linters: [gosec]}
    # The commands ask Git's credential helpers. The hub does not use this package.
    - {path: internal/hostlogin/githelper/, linters: [depguard], text: os/exec}
    # These tests call the old names on purpose.
    - {path: deprecated_test\.go$, linters: [govet], text: should be inlined}
    # A marker for controller-gen cannot be wrapped.
    - {source: "// \\+kubebuilder:", linters: [lll]}
    - {path: "_test\\.go$", linters: [revive], text: dot-imports}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/backflow-hub/backflow]
