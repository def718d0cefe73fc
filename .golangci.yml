version: "2"

run:
  tests: true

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
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      # Imports point one way: see docs/architecture.md.
      rules:
        caller:
          files: ["**/caller/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/portico/portico/internal/inproc
            - github.com/portico/portico/internal/site
        core:
          files: ["**/mcpapi/*.go", "**/toolcatalog/*.go", "!$test"]
          deny:
            - pkg: github.com/portico/portico/oauthas
            - pkg: github.com/portico/portico/apikey
            - pkg: github.com/portico/portico/approval
            - pkg: github.com/portico/portico/cimd
            - pkg: github.com/portico/portico/store
            - pkg: github.com/portico/portico/toolcatalog/openapi
        catalog:
          files: ["**/toolcatalog/**", "!$test"]
          deny:
            - pkg: github.com/portico/portico/mcpapi
            - pkg: github.com/modelcontextprotocol/go-sdk
        without-mcp:
          files: ["**/cimd/*.go", "**/oauthas/*.go", "**/apikey/*.go", "**/approval/*.go", "**/skills/*.go", "**/store/**", "!$test"]
          deny:
            - pkg: github.com/modelcontextprotocol/go-sdk
            - pkg: github.com/portico/portico/mcpapi
            - pkg: github.com/portico/portico/toolcatalog
        above-stores:
          files: ["**/cimd/*.go", "**/oauthas/*.go", "**/apikey/*.go", "**/approval/*.go", "!$test"]
          deny:
            - pkg: github.com/portico/portico/store
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
