import { basename } from 'node:path'
import { given } from '../../base/options.ts'
import type { Backend } from '../backend.ts'
import { browserSettings } from '../browser/options.ts'
import { filesIdentity } from './files.ts'
import { browserHost } from './in-browser.ts'
import { processHost } from './in-process.ts'
import { openModel } from './open.ts'
import { checkTransformersJsOptions, type TransformersJsOptions } from './options.ts'
import { taskOf } from './tasks.ts'

/** A Transformers.js pipeline, as an app runs it. */
export function transformersJs(options: TransformersJsOptions): Backend {
  checkTransformersJsOptions(options)
  const { model, name, ...settings } = options
  const { device, dtype, threads, pipelineOptions } = options
  const host = browserHost(options) ?? processHost(options)
  const dtypes = typeof dtype === 'object' ? [...new Set(Object.values(dtype))].join('+') : dtype
  const { intraOpNumThreads = threads, ...session } = pipelineOptions?.session_options ?? {}
  const varied = (count: unknown, changes: object = {}): Backend =>
    transformersJs({
      ...options,
      threads: count as number | undefined,
      pipelineOptions: { ...pipelineOptions, session_options: { ...session, ...changes } },
    })

  return {
    name:
      name ??
      `${basename(model)} (${['Transformers.js', dtypes, options.browser && 'in the browser'].filter(Boolean).join(' ')})`,
    ...(device && { device }),
    open: (context) => openModel(host, options, context),
    identity: async () => ({
      ...(await host.runtime()),
      ...(await filesIdentity(options)),
      // `fp32` is as a rule the same model as no dtype. Where it is not, the files show it.
      settings: given({
        ...settings,
        task: taskOf(options),
        browser: browserSettings(options.browser),
        dtype: dtype === 'fp32' || dtype === 'auto' ? undefined : dtype,
      }),
    }),
    variations: () => ({
      ...(intraOpNumThreads === 1 ? { 'two threads': varied(2) } : { 'one thread': varied(1) }),
      'no graph optimisation': varied(intraOpNumThreads, { graphOptimizationLevel: 'disabled' }),
    }),
  }
}
