import { existsSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { measureDevice } from '../browser/device.ts'
import { readBrowser, RUNTIME } from '../browser/options.ts'
import { browserIdentity, findPackage, moduleFile, needPackage, type WebPackage } from '../browser/packages.ts'
import type { Tab } from '../browser/tab.ts'
import { loadErrorOf } from '../onnx/web-engine.ts'
import { type ExternalData, refuseUnreadInPage, refuseUnreadOnGpu } from '../onnx/web-options.ts'
import type { Host, PipelineLaunch } from './host.ts'
import { LIBRARY, NAME, type TransformersJsOptions } from './options.ts'
import type { Pipeline } from './pipeline.ts'

/** The library reads these where they exist. */
const OPTIONAL_FILES = ['processor_config.json', 'generation_config.json', 'chat_template.jinja']

/** `undefined` for a pipeline that runs in this process. */
export function browserHost(options: TransformersJsOptions): Host | undefined {
  const browser = readBrowser(NAME, options.browser)
  if (!browser) return undefined
  const { dtype = 'auto', threads, allowOnCpu, pipelineOptions } = options
  if (dtype === 'auto')
    throw new GateInputError(
      `${NAME}: browser needs a dtype. An app that gives none runs 'q8' on WASM and 'fp32' on WebGPU`,
    )
  refuseUnreadInPage(`${NAME}: session_options`, pipelineOptions?.session_options)
  const importerOf = (library: WebPackage | undefined): WebPackage | undefined => (browser.entry ? undefined : library)

  return {
    runtime() {
      const library = findPackage(LIBRARY)
      return browserIdentity(browser, library ? [library, findPackage(RUNTIME, importerOf(library))] : [])
    },
    async open(launch, { device: request, signal }) {
      if (request.kind !== 'cpu') refuseUnreadOnGpu(`${NAME}: session_options`, pipelineOptions?.session_options)
      const library = needPackage(LIBRARY, `${NAME}()`)
      const file = moduleFile(library)
      const own = /from ?["'](onnxruntime-web[\w/]*)["']/.exec(readFileSync(file, 'utf8'))?.[1] ?? RUNTIME
      const { openRuntimeTab } = await import('../browser/runtime-tab.ts')
      const tab = await openRuntimeTab({
        where: NAME,
        options: browser,
        runtime: needPackage(RUNTIME, `${NAME}({ browser })`, importerOf(library)),
        entry: browser.entry ?? own,
        // Every import of the runtime also exports all of onnxruntime-common.
        aliases: [own, 'onnxruntime-common'],
        modules: { [LIBRARY]: [file] },
        request,
        threads,
        provesRuns: true,
        signal,
      })
      try {
        const pipeline = await pipelineIn(tab, launch, options, request.kind === 'cpu' ? 'wasm' : 'webgpu')
        return { pipeline, device: await measureDevice(tab, request, allowOnCpu), close: () => tab.close() }
      } catch (error) {
        await tab.close()
        throw error
      }
    },
  }
}

async function pipelineIn(
  tab: Tab,
  launch: PipelineLaunch,
  { pipelineOptions = {} }: TransformersJsOptions,
  device: string,
): Promise<Pipeline> {
  const { task, folder, files } = launch
  const { subfolder = 'onnx', session_options } = pipelineOptions
  const listed = (session_options?.externalData ?? []) as ExternalData[]
  const weights = listed.flatMap((one) => (typeof one !== 'string' && typeof one.data === 'string' ? one.data : []))
  for (const name of [...files, ...OPTIONAL_FILES, ...weights])
    if (existsSync(join(folder, name))) tab.site.files.set(posix.join('models/model', name), join(folder, name))
  const methods = await tab
    .call('createPipeline', { task, model: 'model', options: { ...launch.options, subfolder, device } })
    .catch((error: unknown) => {
      if (!/external data/i.test(messageOf(error))) throw loadErrorOf(error, folder)
      throw new GateInputError(
        `${NAME}: the graph has its weights in other files, which a browser loads only with use_external_data_format, in pipelineOptions or under transformers.js_config in config.json`,
      )
    })
  const remote = methods.map((name) => [name, (...args: unknown[]) => tab.call('callPipeline', name, args)])
  return Object.fromEntries(remote) as Pipeline
}
