import { basename } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is } from '../../base/options.ts'
import type { Backend } from '../backend.ts'
import { cpuDevice } from '../cpu.ts'
import { gpuKind } from '../device.ts'
import { resolveModelFile } from '../model-file.ts'
import { stateText } from '../state.ts'
import { tokenizerFile } from '../tokenizer.ts'
import { packageRuntime } from './identity.ts'
import { isPath, PYTHON_RULES, type PythonBackendOptions, toPath } from './script.ts'

const COMPUTE_UNITS = ['all', 'cpu', 'cpu-gpu', 'cpu-ane'] as const

export interface CoreMlOptions extends PythonBackendOptions {
  /** The path of a `.mlpackage` or `.mlmodel`. */
  model: string
  /** Where Core ML may run it. Default: `all` when it is opened on the GPU, else `cpu`. */
  computeUnits?: (typeof COMPUTE_UNITS)[number] | undefined
  /** A Python file that defines `preprocess(state, options, settings)`, and perhaps `postprocess(outputs, options)`. */
  preprocess?: string | URL | undefined
  /** A tokenizer.json, or its folder or `hf:` repository. */
  tokenizer?: string | undefined
  /** The model's fixed length in tokens. Default 128. */
  length?: number | undefined
  /** The output that holds the logits. Default: the only one, else `logits`. */
  output?: string | undefined
}

/** A Core ML model, through coremltools on macOS. It has `run`, and classifies given `preprocess` or `tokenizer`. */
export function coreml(options: CoreMlOptions): Backend {
  checkOptions(
    'python.coreml',
    options,
    {
      ...PYTHON_RULES,
      model: is.text,
      computeUnits: is.oneOf(...COMPUTE_UNITS),
      preprocess: isPath,
      tokenizer: is.text,
      length: is.positiveCount,
      output: is.text,
    },
    ['model'],
  )
  const { model, computeUnits, length = 128, output } = options
  const name = options.name ?? basename(model)
  const preprocess = options.preprocess && toPath(options.preprocess)
  const tokenizer = options.tokenizer && tokenizerFile(options.tokenizer)

  return {
    name,
    async open(context) {
      if (process.platform !== 'darwin') {
        throw new GateInputError(`python.coreml: Core ML runs only on macOS, and this is ${process.platform}`)
      }
      const { openWorker, readyWorker } = await import('./abilities.ts')
      const find = async (file?: string): Promise<string | undefined> => file && resolveModelFile(file, context.signal)
      const forWorker = {
        model: await find(model),
        preprocess: await find(preprocess),
        tokenizer: await find(tokenizer),
        computeUnits: computeUnits ?? (context.device.kind === 'cpu' ? 'cpu' : 'all'),
        length,
        output,
      }
      const launch = { ...options, options: forWorker }
      const { abilities } = await openWorker(name, readyWorker('coreml'), launch, context)
      // The plan of a virtual Mac names its adapter as it does a real GPU.
      if (abilities.device?.kind === 'hardware') abilities.device.kind = gpuKind(cpuDevice().name)
      if (preprocess) return abilities
      if (!tokenizer) return { ...abilities, classify: undefined, prepare: undefined }
      return {
        ...abilities,
        classify: (input) => abilities.classify!({ ...input, state: stateText(input.state) }),
        prepare: (input) => abilities.prepare!({ ...input, state: stateText(input.state) }),
      }
    },
    identity: async () => ({
      ...(await packageRuntime(options, 'coremltools')),
      files: [model, preprocess, tokenizer].filter((file) => file !== undefined),
      settings: { computeUnits, length, output },
    }),
    variations: () => {
      const other = computeUnits === 'cpu' || computeUnits === undefined ? 'all' : 'cpu'
      return { [`compute units ${other}`]: coreml({ ...options, computeUnits: other }) }
    },
  }
}
