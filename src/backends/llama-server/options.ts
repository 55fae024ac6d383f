import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, is, rule } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { checkExtraBody, REQUEST_RULES, type RequestOptions } from '../openai/options.ts'

export interface LlamaServerOptions extends RequestOptions {
  /** A GGUF file, as a path or as `hf:owner/repo/path/to/file.gguf`. */
  model: string
  /** The server's own flags, one word an item, as in `['-ctk', 'q8_0']`. */
  args?: readonly (string | number)[] | undefined
  /** The program. Default: `llama-server` from the `PATH`. */
  command?: string | undefined
  /** Variables for the server, on top of this process's own. */
  env?: Record<string, string> | undefined
  /** Default: `gpu` when `args` put layers on one, and otherwise where the gate says. */
  device?: 'cpu' | 'gpu' | 'cuda' | 'vulkan' | 'metal' | undefined
  /** The most tokens that fit. It is the server's `--ctx-size`, unless `args` give one. */
  contextSize?: number | undefined
  name?: string | undefined
  /** How long the server may take to load the model, in milliseconds. Default: 10 minutes. */
  startTimeout?: number | undefined
}

/** Flags that cannot be given, each with the reason. */
const RESERVED: [flags: RegExp, why: string][] = [
  [
    /^(-m|-mu|-dr|-hf[rft]?|--model(-url)?|--docker-repo|--hf-(repo|file|token)|--models-.*|--fim-.*|--(?!spec-).*-default)$/,
    'it would serve another model. Give the file as model, which may be an hf: name',
  ],
  [
    /^(-hfr?[dv]|-hffv|--hf-(repo-draft|repo-v|file-v)|--spec-draft-hf(-repo)?|-mmu|--mmproj-url)$/,
    'it would download a file whose hash is not known. Give the path of that file',
  ],
  [
    /^--(host|port|reuse-port|api-prefix|api-key(-file)?|ssl-.*)$/,
    'the server listens on a free loopback port, for the gate alone',
  ],
  [/^(-lv|--(log-)?verbosity|--log-disable)$/, 'its port and device are read from its log'],
]

/** llama.cpp reads `_` in a long flag as `-`. */
export const flagOf = (arg: string): string => (arg.startsWith('--') ? arg.split('=')[0]!.replaceAll('_', '-') : arg)

/** The flag that a variable of llama.cpp stands for. */
export const flagOfVariable = (name: string): string =>
  `--${name.replace(/^LLAMA_(ARG_)?/, '').replaceAll('_', '-')}`.toLowerCase()

export const whyReserved = (flag: string): string | undefined => RESERVED.find(([flags]) => flags.test(flag))?.[1]

export const argsOf = ({ args = [] }: LlamaServerOptions): string[] => args.map(String)

/** Whether the options themselves put layers on a GPU. The last of a repeated flag counts. */
export function asksForGpu(options: LlamaServerOptions): boolean {
  const args = argsOf(options)
  const valueOf = (flags: RegExp, variable: string): string | undefined => {
    const at = args.findLastIndex((arg) => flags.test(flagOf(arg)))
    return at < 0 ? options.env?.[variable] : args[at + 1]
  }
  const layers = valueOf(/^(-ngl|--(n-)?gpu-layers)$/, 'LLAMA_ARG_N_GPU_LAYERS')
  const device = valueOf(/^(-dev|--device)$/, 'LLAMA_ARG_DEVICE')
  return layers !== '0' && device !== 'none' && (layers ?? device) !== undefined
}

export function checkLlamaServerOptions(options: LlamaServerOptions): void {
  const isWord = (arg: unknown): boolean => (typeof arg === 'string' && !arg.includes('\0')) || Number.isFinite(arg)
  checkOptions(
    'llamaServer',
    options,
    {
      model: is.text,
      args: rule("an array of words, as in ['-ctk', 'q8_0']", (args) => Array.isArray(args) && args.every(isWord)),
      command: is.text,
      env: rule('an object of strings', (env) => isRecord(env) && Object.values(env).every(isWord)),
      device: is.oneOf('cpu', 'gpu', 'cuda', 'vulkan', 'metal'),
      contextSize: is.positiveCount,
      name: is.text,
      startTimeout: is.positive,
      ...REQUEST_RULES,
    },
    ['model'],
  )
  checkExtraBody('llamaServer', options)
  const variables = Object.keys(options.env ?? {}).filter((name) => name.startsWith('LLAMA_'))
  for (const [place, given, flag] of [
    ...argsOf(options).map((arg) => ['args', arg.split('=')[0]!, flagOf(arg)] as const),
    ...variables.map((name) => ['env', name, flagOfVariable(name)] as const),
  ]) {
    const why = whyReserved(flag)
    if (why) throw new GateInputError(`llamaServer: ${place} cannot hold ${printable(given)}: ${why}.`)
  }
  if (options.device === 'cpu' && asksForGpu(options))
    throw new GateInputError("llamaServer: device is 'cpu', and its flags put layers on a GPU. Remove one.")
}
