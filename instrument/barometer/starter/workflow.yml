# Runs a cost-capped wave on a schedule, commits its records, and deploys the site.
# It opens an issue when a model changed or left, or when the cap was passed.
# In the repository's settings:
#   - set Pages to deploy from GitHub Actions;
#   - let GitHub Actions push to this branch, and keep Issues on;
#   - add the secret OPENROUTER_API_KEY (and any other key, below);
#   - add the variable BAROMETER_SOURCE: what pip should install, such as git+https://...@TAG.
name: Barometer

on:
  schedule:
    - cron: "17 6 1 * *"
  workflow_dispatch:

env:
  FOLLOWS: example # the wave whose protocol each new wave copies
  MAX_COST: "25" # US dollars for one wave, across all its sittings

permissions: {}

concurrency:
  group: barometer

jobs:
  wave:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: write
      issues: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.ref }} # the branch as it is now, with any earlier run's records
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        env:
          SOURCE: ${{ vars.BAROMETER_SOURCE }}
        run: pip install "${SOURCE:?Set the repository variable BAROMETER_SOURCE}"
      # .barometer-run names the run that is under way. A run removes it when it pushes its records.
      - name: Recover the records of a run that could not push
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ -f .barometer-run ] || exit 0
          read -r run artifact < .barometer-run
          saved=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs/$run/artifacts" \
            --jq '.artifacts[] | select(.expired | not) | .name') || {
            echo "::error::Cannot look into run $run. If it was deleted, remove .barometer-run."
            exit 1
          }
          if ! grep -qx "$artifact" <<< "$saved"; then
            echo "::warning::Run $run ended early, and left no records to recover."
            exit 0
          fi
          gh run download "$run" --name "$artifact" --dir "$RUNNER_TEMP/recovered"
          wave=$(cat "$RUNNER_TEMP/recovered/wave")
          if [ ! -f "waves/$wave/SHA256SUMS" ]; then
            rm -rf unfinished
            tar -xf "$RUNNER_TEMP/recovered/records.tar"
          fi
      # Only a real push meets the branch's rules. If it is rejected, nothing has been spent.
      - name: Check that this run can push
        id: push-check
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          echo "$GITHUB_RUN_ID records-$GITHUB_RUN_ATTEMPT" > .barometer-run
          git add --all
          git commit --message "Start a scheduled run"
          git pull --rebase
          git push
      - name: Resume an unfinished wave, or start today's
        run: |
          wave=$(ls unfinished 2>/dev/null || true)
          # A wave that has since been finished, closed or deleted is not resumed.
          if [ -f "waves/$wave/frozen.json" ] && [ ! -f "waves/$wave/SHA256SUMS" ]; then
            barometer merge "$wave" "unfinished/$wave"
          else
            wave="$FOLLOWS-$(date -u +%F)"
            [ -d "waves/$wave" ] || barometer next "$FOLLOWS" "$wave"
          fi
          [ -f "waves/$wave/revisions/1/revision.json" ] || echo "WAVE=$wave" >> "$GITHUB_ENV"
      - name: Run the wave
        if: env.WAVE != ''
        timeout-minutes: 330
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
        run: exec barometer run "$WAVE" --unattended --max-cost "$MAX_COST"
      - name: Keep every reply, finished or not
        id: keep
        if: always() && env.WAVE != ''
        run: |
          rm -rf unfinished
          if [ ! -f "waves/$WAVE/frozen.json" ]; then
            rm -rf "waves/$WAVE"
          elif [ ! -f "waves/$WAVE/SHA256SUMS" ]; then
            barometer export "$WAVE" "unfinished/$WAVE"
          fi
          # Anyone who can read the repository can fetch an artifact, so it holds only what git does.
          git add --all
          mkdir "$RUNNER_TEMP/records"
          echo "$WAVE" > "$RUNNER_TEMP/records/wave"
          git ls-files -z "waves/$WAVE" unfinished | tar -cf "$RUNNER_TEMP/records/records.tar" --null -T -
      - name: Save the records as an artifact
        if: always() && steps.keep.outcome == 'success'
        uses: actions/upload-artifact@v4
        with:
          name: records-${{ github.run_attempt }}
          path: ${{ runner.temp }}/records
      - name: Push the records
        if: always() && steps.push-check.outcome == 'success' && steps.keep.outcome != 'failure'
        run: |
          git rm --quiet .barometer-run
          git commit --message "Record ${WAVE:-a run that asked nothing}"
          git pull --rebase
          git push
      - name: Report the wave
        if: always() && env.WAVE != ''
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ -f "waves/$WAVE/frozen.json" ] || exit 0
          barometer news "$WAVE" --strict > "$RUNNER_TEMP/news.md" || code=$?
          cat "$RUNNER_TEMP/news.md" >> "$GITHUB_STEP_SUMMARY"
          [ "${code:-0}" = 3 ] || exit "${code:-0}"
          head -c 60000 "$RUNNER_TEMP/news.md" | gh issue create --title "$WAVE needs a look" --body-file -
      - name: Verify
        run: barometer build && barometer verify
      - uses: actions/upload-pages-artifact@v4
        with:
          path: public

  deploy:
    needs: wave
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
