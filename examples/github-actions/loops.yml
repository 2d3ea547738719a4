# Runs one loop per task, each on a machine of its own. A job passes when its loop is done, and leaves a report and a patch.
# Copy it to .github/workflows/, edit the tasks, and set the secret ANTHROPIC_API_KEY and the repository variable
# SOLOBOT_SOURCE, to git+<URL of SoloBot>#<commit>.
name: SoloBot loops

on: workflow_dispatch

permissions:
  contents: read

jobs:
  loop:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    # Above --max-time, so that SoloBot ends the loop and the report is still written.
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: tests
            task: Fix all failing tests
            verify: npm test
          - name: lint
            task: Fix every lint error, and switch off no rule
            verify: npm run lint && npm test
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Install SoloBot
        env:
          SOLOBOT_SOURCE: ${{ vars.SOLOBOT_SOURCE }}
        run: npm install -g --install-links "${SOLOBOT_SOURCE:?Set this repository variable}"
      - name: Install the agent
        run: |
          npm install -g @anthropic-ai/claude-code
          solobot install claude
      - name: Install the project
        run: npm ci

      # The commands that the agent may run can read the key, so give it one with a spending limit.
      - name: Run the loop
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TASK: ${{ matrix.task }}
          VERIFY: ${{ matrix.verify }}
        run: >-
          solobot run "$TASK" --verify "$VERIFY" --new-goal --trust --max 30 --max-time 2h --max-cost 20
          --agent claude -- --allowedTools "Bash(npm *)"

      - name: Report
        if: ${{ !cancelled() }}
        run: |
          git add --all
          git diff --cached --binary "$GITHUB_SHA" -- . ':!.solobot' > "$RUNNER_TEMP/work.patch"
          solobot report --markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.name }}
          path: ${{ runner.temp }}/work.patch
