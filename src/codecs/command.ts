import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { maskOf } from '../backends/mask.ts'
import { spawnGroup } from '../backends/process-group.ts'
import { envSecrets } from '../backends/secret-settings.ts'
import { GateInputError } from '../base/errors.ts'
import { checkOptions, is, rule } from '../base/options.ts'
import { printable, printableLines } from '../base/text.ts'
import { type Codec, isBytes } from './codec.ts'

export interface CommandCodecOptions {
  /**
   * A program and its arguments; no shell reads them. The bytes go through standard input and output, unless an argument
   * holds `{input}` or `{output}`, which become temporary files. `{type}` becomes the tensor's type, or `bytes`.
   */
  compress: readonly string[]
  /** As `compress`, without `{type}`. */
  decompress: readonly string[]
  /** Default: the program's name. */
  name?: string | undefined
  /** The dictionary or table that the commands read, to be charged to the compressed size. */
  profile?: Uint8Array | undefined
  /** For each call, in milliseconds. Default: 10 minutes. */
  timeout?: number | undefined
}

const isCommand = rule(
  'an array of a program and its arguments',
  (value) => Array.isArray(value) && Boolean(value[0]) && value.every((word) => typeof word === 'string'),
)

/** A codec that is a pair of commands, such as `['zstd', '-c']` and `['zstd', '-dc']`. */
export function commandCodec(options: CommandCodecOptions): Codec {
  const rules = { compress: isCommand, decompress: isCommand, name: is.text, profile: isBytes, timeout: is.positive }
  checkOptions('commandCodec', options, rules, ['compress', 'decompress'])
  const { compress, decompress, name = basename(compress[0]!), profile, timeout = 600_000 } = options
  if (decompress.some((word) => word.includes('{type}'))) {
    throw new GateInputError('commandCodec: decompress cannot take {type}. It gets nothing but what compress wrote.')
  }
  return {
    name,
    ...(profile && { profile }),
    compress: (bytes, tensor) => runCommand(compress, bytes, timeout, tensor?.type),
    decompress: (frame) => runCommand(decompress, frame, timeout),
  }
}

// Each call has a folder of its own, so that the decoder cannot find the encoder's input.
async function runCommand(
  command: readonly string[],
  bytes: Uint8Array,
  timeout: number,
  type = 'bytes',
): Promise<Uint8Array> {
  const takes = (place: string): boolean => command.some((word) => word.includes(`{${place}}`))
  const folder = await mkdtemp(join(tmpdir(), 'model-gates-codec-'))
  try {
    const places = { input: join(folder, 'input'), output: join(folder, 'output'), type }
    const words = command.map((word) =>
      word.replace(/\{(input|output|type)\}/g, (_, place: keyof typeof places) => places[place]),
    )
    if (takes('input')) await writeFile(places.input, bytes)
    const printed = await pipeThrough(words, takes('input') ? undefined : bytes, timeout)
    if (!takes('output')) return printed
    return await readFile(places.output).catch((cause: unknown) => {
      throw new Error(`${printable(command[0]!)} did not write {output}`, { cause })
    })
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

function pipeThrough([program, ...args]: string[], input: Uint8Array | undefined, timeout: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const group = spawnGroup(program!, args)
    const { child } = group
    const fail = (cause: string): void => reject(new Error(`${printable(program!, 100)} ${cause}`))
    const timer = setTimeout(
      () => {
        fail(`took more than ${timeout} ms`)
        group.kill()
        // A child that has left the group may hold these open.
        for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy()
      },
      Math.min(timeout, 2 ** 31 - 1),
    )

    const output: Buffer[] = []
    let complaint = ''
    child.stdout.on('data', (chunk: Buffer) => output.push(chunk))
    child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-2000)))
    // A program that ends early closes the pipe, and its exit code tells why.
    child.stdin.on('error', () => {}).end(input)
    child.on('error', (error: NodeJS.ErrnoException) =>
      fail(error.code === 'ENOENT' ? 'was not found' : `did not start: ${error.message}`),
    )
    child.on('close', (code, signal) => {
      clearTimeout(timer)
      group[code === 0 ? 'release' : 'kill']()
      if (code === 0) resolve(Buffer.concat(output))
      else
        fail(
          `ended with ${signal ?? `code ${code}`}${complaint.trim() && `: ${printableLines(maskOf(envSecrets())(complaint), 3)}`}`,
        )
    })
  })
}
