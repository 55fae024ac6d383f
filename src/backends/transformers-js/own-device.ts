// A gate always gives the pipeline a device and a dtype. An app that gives none gets those of config.json.
import { isRecord } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { Device } from '../device.ts'
import { dtypesOf } from './files.ts'
import { refusal, type TransformersJsOptions } from './options.ts'

const KEY = 'transformers.js_config'

/** It throws where the app would run on another device than the gate did, or load another file there. */
export function refuseOtherSetup(options: TransformersJsOptions, config: Record<string, unknown>, ran: Device): void {
  const cpu = options.browser ? 'wasm' : 'cpu'
  const used = ran.kind === 'cpu' ? cpu : (['cuda', 'dml', 'coreml'].find((api) => api === ran.api) ?? 'webgpu')
  const { device } = (config[KEY] ?? {}) as { device?: unknown }
  const [loaded, own] = [dtypesOf(options, config), dtypesOf(options, config, used)]

  for (const graph of Object.keys(loaded)) {
    const stated = isRecord(device) ? device[graph] : device
    if (stated && !options.device && stated !== used && !(stated === 'gpu' && used !== cpu))
      throw refusal(
        `config.json sets ${KEY}.device to ${printable(JSON.stringify(stated))}, which an app gets unless it names a device, and the gate runs on "${used}". Remove that setting, or give device if the app does`,
      )
    if (own[graph] !== loaded[graph])
      throw refusal(
        `${KEY}.device_config of config.json makes the dtype ${own[graph]} on "${used}", and ${loaded[graph]} on the CPU. Give dtype`,
      )
  }
}
