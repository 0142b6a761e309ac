# Runs a cost-capped wave on a schedule, commits its records, and deploys the site.
# In the repository's settings:
#   - set Pages to deploy from GitHub Actions;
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
      contents: write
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
          echo "WAVE=$wave" >> "$GITHUB_ENV"
      - name: Run the wave
        timeout-minutes: 330
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
        run: exec barometer run "$WAVE" --max-cost "$MAX_COST"
      - name: Keep every reply, finished or not
        if: always() && env.WAVE != ''
        run: |
          rm -rf unfinished
          if [ ! -f "waves/$WAVE/frozen.json" ]; then
            rm -rf "waves/$WAVE"
          elif [ ! -f "waves/$WAVE/SHA256SUMS" ]; then
            barometer export "$WAVE" "unfinished/$WAVE"
          fi
          git add --all
          git diff --cached --quiet && exit
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit --message "Record $WAVE"
          git pull --rebase
          git push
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
