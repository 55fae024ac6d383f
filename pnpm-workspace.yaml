# `pnpm SCRIPT` installs first, so a fresh clone needs one command.
verifyDepsBeforeRun: install

# A process can load only one. .ci/check-runtimes tests the one that Transformers.js asks for.
overrides:
  onnxruntime-node: $onnxruntime-node

onlyBuiltDependencies:
  - zstd-napi

# Each of these ships its binaries in its package; the scripts only download more.
ignoredBuiltDependencies:
  - esbuild
  - lzma-native
  - node-llama-cpp
  - onnxruntime-node
  - protobufjs
  - sharp

# 540 MB that only a CUDA machine needs. `pnpm cuda` adds them.
ignoredOptionalDependencies:
  - '@node-llama-cpp/*-cuda'
  - '@node-llama-cpp/*-cuda-ext'
