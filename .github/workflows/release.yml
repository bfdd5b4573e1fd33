name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check that the tag is the manifest's version, by which Blender finds updates
        run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" blender_manifest.toml
      - run: python scripts/build_extension.py --output dist
      - name: Publish the folder as the release's files
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
