# Checks each pull request against the plan and the rules, with no model and no secret. Findings appear on the diff.
# Copy it to .github/workflows/, and set the repository variable SOLOBOT_SOURCE to git+<URL of SoloBot>#<commit>.
name: SoloBot check

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # This is the pull request merged into its base, so the commit's first parent is that base.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Install SoloBot
        env:
          SOLOBOT_SOURCE: ${{ vars.SOLOBOT_SOURCE }}
        run: npm install -g --install-links "${SOLOBOT_SOURCE:?Set this repository variable}"

      # If there are `run:` checks, install your project's dependencies here.

      # The plan and the rules are read from the base, so a pull request cannot excuse itself.
      - name: Check
        run: solobot check --since HEAD^ --format github --trust
