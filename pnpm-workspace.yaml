# `pnpm SCRIPT` installs first, so a fresh clone needs one command.
verifyDepsBeforeRun: install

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
