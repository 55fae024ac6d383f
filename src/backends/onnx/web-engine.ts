import { dirname, isAbsolute, join } from 'node:path'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { readExternalFiles } from '../../formats/onnx/external-data.ts'
import { measureDevice } from '../browser/device.ts'
import { type BrowserOptions, browserSettings, RUNTIME } from '../browser/options.ts'
import { browserIdentity, findPackage, needPackage } from '../browser/packages.ts'
import type { SiteFile } from '../browser/site.ts'
import type { Tab } from '../browser/tab.ts'
import type { DeviceRequest } from '../device.ts'
import { resolveModelFile } from '../model-file.ts'
import type { GraphEngine } from './engine.ts'
import { type Graph, graphOver, notAModel } from './graph.ts'
import type { OnnxOptions } from './options.ts'
import { type ExternalData, refuseUnreadOnGpu } from './web-options.ts'

/** onnxruntime-web in a page. */
export function webEngine(options: OnnxOptions, browser: BrowserOptions): GraphEngine {
  const { entry = RUNTIME } = browser
  async function openTab(request: DeviceRequest, signal: AbortSignal, provesRuns: boolean): Promise<Tab> {
    if (request.kind !== 'cpu') refuseUnreadOnGpu('onnx: sessionOptions', options.sessionOptions)
    const runtime = needPackage(RUNTIME, 'onnx({ browser })')
    const { openRuntimeTab } = await import('../browser/runtime-tab.ts')
    const { threads } = options
    return openRuntimeTab({ where: 'onnx', options: browser, runtime, entry, request, threads, provesRuns, signal })
  }

  let held: { signal: AbortSignal; holders: number; tabs: Map<string, Promise<Tab>> } | undefined
  return {
    async open(path, { device: request, signal }) {
      const tab = await openTab(request, signal, true)
      try {
        const graph = await loadInTab(tab, path, request, options)
        const device = await measureDevice(tab, request, options.allowOnCpu)
        return { graph: { ...graph, release: () => tab.close() }, device }
      } catch (error) {
        await tab.close()
        throw error
      }
    },
    async loadAsOn(path, device) {
      const request = device ?? { kind: 'cpu' }
      const { signal, tabs } = held!
      if (!tabs.has(request.kind)) tabs.set(request.kind, openTab(request, signal, false))
      // A graph that was made from the model names weights of its own.
      const sessionOptions = { ...options.sessionOptions, externalData: undefined }
      return loadInTab(await tabs.get(request.kind)!, path, request, { ...options, sessionOptions })
    },
    hold(signal) {
      const mine = (held ??= { signal, holders: 0, tabs: new Map() })
      mine.holders++
      return async () => {
        if (--mine.holders > 0) return
        held = undefined
        for (const opening of mine.tabs.values()) await (await opening.catch(() => undefined))?.close()
      }
    },
    settings: browserSettings(browser, RUNTIME),
    versions: () => browserIdentity(browser, [findPackage(RUNTIME)]),
  }
}

/** The files of weights, by the names that the graph has for them. */
async function weightsOf(path: string, listed: ExternalData[] | undefined): Promise<[string, SiteFile][]> {
  const named = async (one: ExternalData): Promise<[string, SiteFile]> => {
    const { path: name, data } = typeof one === 'string' ? { path: one, data: one } : one
    return [name, typeof data === 'string' ? await resolveModelFile(data) : [data]]
  }
  if (listed) return Promise.all(listed.map(named))
  const locations = await readExternalFiles(path)
  const outside = locations.find((one) => isAbsolute(one) || one.split(/[\\/]/).includes('..'))
  if (outside)
    throw new GateInputError(`${showPath(path)} names weights outside its folder: ${printable(outside, 200)}`)
  return Promise.all(locations.map((one) => named({ path: one, data: join(dirname(path), one) })))
}

/** A file that the runtime refuses is misuse. Anything else, such as a crash, stays as it is. */
export function loadErrorOf(error: unknown, path: string): unknown {
  const cause = /^Can't create a session\. ERROR_CODE: \d+, ERROR_MESSAGE: (.*)/.exec(messageOf(error))?.[1]
  return cause ? notAModel(path, cause) : error
}

let loads = 0

async function loadInTab(tab: Tab, path: string, request: DeviceRequest, options: OnnxOptions): Promise<Graph> {
  const { executionProvider = 'webgpu', sessionOptions = {} } = options
  const weights = await weightsOf(path, sessionOptions.externalData as ExternalData[] | undefined)
  const served = [path, ...weights.map(([, file]) => file)].map((file, at) => ({ url: `${loads}/${at}`, file }))
  loads++
  for (const { url, file } of served) tab.site.files.set(url, file)
  const session = await tab
    .call('createSession', served[0]!.url, {
      ...sessionOptions,
      executionProviders: [request.kind === 'cpu' ? 'wasm' : executionProvider],
      externalData: weights.map(([name], at) => ({ path: name, data: served[at + 1]!.url })),
    })
    .catch((error: unknown) => Promise.reject(loadErrorOf(error, path)))
    .finally(() => served.forEach(({ url }) => tab.site.files.delete(url)))

  return graphOver({
    ...session,
    run: (feeds, outputs) => tab.call('runSession', session.id, feeds, outputs),
    endProfiling() {},
    // A page that has gone holds nothing.
    release: () => tab.call('releaseSession', session.id).catch(() => {}),
  })
}
