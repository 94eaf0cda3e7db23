# A tag such as v0.1.0 drafts a release. A run by hand only builds.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since a binary needs a glibc as new as the one that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    env:
      BINARY: target/release/foldout${{ startsWith(matrix.os, 'windows') && '.exe' || '' }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: cargo build --release --locked -p foldout
      - name: Check that the tag is the binary's version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "foldout ${GITHUB_REF_NAME#v}"
      - name: Fold a file and read it back
        run: |
          handle=$("$BINARY" outline Cargo.lock | sed -n '1s/.*result=\([^] ]*\).*/\1/p')
          "$BINARY" read "$handle" raw --all | cmp - Cargo.lock
      - run: scripts/package "$BINARY" dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum foldout* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes foldout* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
