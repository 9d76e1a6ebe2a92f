name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, arch: amd64 }
          - { runner: ubuntu-24.04-arm, arch: arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4

      - name: Build the image, and take the archive from its first stage
        run: |
          docker build --file containers/Containerfile --target build --tag build .
          docker cp "$(docker create build):/dist" dist
          docker build --file containers/Containerfile --tag image \
            --build-arg "VERSION=${GITHUB_REF_NAME#v}" --build-arg "REVISION=$GITHUB_SHA" \
            --build-arg "SOURCE=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .

      - name: Check the version, and run the demo from both
        run: |
          test "$(docker run --rm image cnveyor --version)" = "cnveyor ${GITHUB_REF_NAME#v}"
          docker run --rm --read-only --user 54321:54321 --tmpfs /out:mode=1777 image cnveyor demo -o /out
          tar -xzf dist/*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          cd "$RUNNER_TEMP"
          bin/cnveyor demo -o demo

      - name: Push the image
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          tag="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCH"
          docker tag image "$tag"
          docker push "$tag"

      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.arch }}
          path: dist/
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
          path: dist

      - name: Join the images under one tag
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          tag="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker buildx imagetools create --tag "$tag" "$tag-amd64" "$tag-arm64"

      - name: Publish the archives
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
