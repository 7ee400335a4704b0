version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - revive
    - unconvert
    - unparam
  settings:
    staticcheck:
      checks: [all, -QF1005] # math.Pow(x, 2) reads better than a long x written twice
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _asm/ # avo's programs are written so, to read like assembly
        text: dot-imports
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
