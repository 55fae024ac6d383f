import type { DeviceRequest } from '../device.ts'
import { needAdapter, refuseOtherApis } from './device.ts'
import { RUNTIME } from './options.ts'
import { runtimeFiles, type WebPackage } from './packages.ts'
import { openTab, type Tab, type TabPlan } from './tab.ts'

export interface RuntimePlan extends Pick<TabPlan, 'where' | 'options' | 'signal'> {
  runtime: WebPackage
  entry: string
  /** Other names under which `modules` import the runtime. */
  aliases?: string[]
  /** Those besides onnxruntime-web. */
  modules?: TabPlan['modules']
  request: DeviceRequest
  threads: number | undefined
  /** Off for graphs that were cut from a model, of which some have no work for a GPU. */
  provesRuns: boolean
}

/** A page in which onnxruntime-web is loaded, and which has the adapter that was asked for. */
export async function openRuntimeTab(plan: RuntimePlan): Promise<Tab> {
  const { request, entry, threads, provesRuns } = plan
  refuseOtherApis(request, entry)
  const modules = { ...plan.modules, [RUNTIME]: runtimeFiles(plan.runtime, entry) }
  const aliases = Object.fromEntries((plan.aliases ?? []).map((name) => [name, RUNTIME]))
  const tab = await openTab({ ...plan, kind: request.kind, modules, aliases })
  try {
    const onGpu = request.kind !== 'cpu'
    if (onGpu) needAdapter(await tab.call('findAdapter'), request)
    await tab.call('startRuntime', { threads, onGpu, provesRuns })
    return tab
  } catch (error) {
    await tab.close()
    throw error
  }
}
