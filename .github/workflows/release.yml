# A tag such as v0.1.0 drafts a release. A run by hand only builds. Nothing is published to a registry.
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
      # Windows does not come with the C runtime's DLL.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: cargo build --release --locked -p foldout
      - name: Check that the tag is the binary's version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "foldout ${GITHUB_REF_NAME#v}"
      - run: scripts/package "$BINARY" dist
      - name: Fold a file from the npm package, and read it back from the wheel
        run: |
          handle=$(npx --yes ./dist/*.tgz outline Cargo.lock | sed -n '1s/.*result=\([^] ]*\).*/\1/p')
          python -m pip install --no-index dist/*.whl
          foldout read "$handle" raw --all | cmp - Cargo.lock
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
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Add an npm package that has every platform's binary
        run: python3 packaging/pack.py --output dist merge dist/*.tgz
      - run: sha256sum foldout* > SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
