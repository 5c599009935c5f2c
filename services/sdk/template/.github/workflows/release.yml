# Publishes the version in manifest.json when its tag is pushed, such as v0.1.0. The repository needs the
# variable EXCERPTA_URL and the secret EXCERPTA_PUBLISHING_TOKEN.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: The tag is the manifest's version
        run: test "v$(jq -r .version manifest.json)" = "$GITHUB_REF_NAME"
      - run: npm ci
      - run: npm run check
      - run: npx excerpta-plugin publish
        env:
          EXCERPTA_URL: ${{ vars.EXCERPTA_URL }}
          EXCERPTA_PUBLISHING_TOKEN: ${{ secrets.EXCERPTA_PUBLISHING_TOKEN }}
