import { GateInputError } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import type { BuiltIn } from '../../codecs/registry.ts'
import type { Codec } from '../../codecs/codec.ts'
import { commandCodec } from '../../codecs/command.ts'
import { defaultCodecs, readProfile } from '../../gates/compression/codecs.ts'
import { compressionGate, runCompression } from '../../gates/compression/gate.ts'
import { defineCommand, numberFlag } from '../command.ts'
import { gateOutput } from '../gate-output.ts'

const WHERE = 'model-gates compress'

export default defineCommand({
  flags: {
    input: { value: 'MODEL', help: 'A GGUF file, a safetensors file or its index: a path, or hf:owner/repo/file' },
    tensor: { value: 'A,B', as: 'list', help: 'Only these tensors: names, or patterns with * (default: all)' },
    type: { value: 'A,B', as: 'list', help: 'Only the tensors of these types, such as Q4_K' },
    'whole-file': { help: "Every byte of the model's files, with their headers" },
    'self-test': { help: 'Run on 100 seeded Q4_K blocks, with no file' },
    codecs: { value: 'A,B', as: 'list', help: `Default: ${defaultCodecs(false).join(',')}` },
    dict: { value: 'FILE', help: 'A zstd dictionary: adds zstd19_dict, and is charged to it' },
    'compress-command': { value: '"PROGRAM ARGS"', help: 'Add a codec of your own, from standard input to output' },
    'decompress-command': { value: '"PROGRAM ARGS"', help: 'Its other half' },
    profile: { value: 'FILE', help: 'The dictionary or table that those commands read, to be charged to them' },
    'min-ratio': numberFlag('N', is.positive, 'Fail any codec whose ratio is lower'),
    'max-frame-bytes': numberFlag('N', is.positiveCount, 'Cut larger tensors (default: 16 MiB)'),
    threads: numberFlag('N', is.positiveCount, 'For the built-in codecs (default: every core)'),
    seed: numberFlag('N', is.count, 'The random seed of the edge inputs and the self-test (default: 0)'),
  },

  async run(flags, { signal }) {
    if (!flags.input && !flags['self-test']) throw new GateInputError(`${WHERE}: give --input, or --self-test`)
    const named = flags.codecs as BuiltIn['name'][] | undefined
    const own = ownCodec(flags['compress-command'], flags['decompress-command'], flags.profile)
    const result = await runCompression({
      model: flags.input,
      selfTest: flags['self-test'],
      tensors: flags.tensor,
      types: flags.type,
      wholeFile: flags['whole-file'],
      codecs: own ? [own, ...(named ?? defaultCodecs(flags.dict !== undefined))] : named,
      dictionary: flags.dict,
      minRatio: flags['min-ratio'],
      maxFrameBytes: flags['max-frame-bytes'],
      threads: flags.threads,
      seed: flags.seed,
      signal,
    })
    // A script that reads only the JSON's figures would not notice a missing codec.
    for (const { status, message } of result.checks)
      if (status === 'not-run' && !process.stdout.isTTY) console.error(message)
    return gateOutput(result, compressionGate)
  },
})

function ownCodec(compress?: string, decompress?: string, profile?: string): Codec | undefined {
  if (!compress && !decompress && !profile) return undefined
  if (!compress || !decompress)
    throw new GateInputError(`${WHERE}: give both --compress-command and --decompress-command`)
  return commandCodec({
    name: 'command',
    compress: toWords(compress),
    decompress: toWords(decompress),
    profile: profile ? readProfile(profile) : undefined,
  })
}

// Quotes keep a word's spaces. Nothing else is special, since no shell is involved.
function toWords(command: string): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}
