import { is, type Rules } from '../../base/options.ts'
import type { Host } from './host.ts'
import type { TransformersJsOptions } from './options.ts'

export interface InBrowser {
  browser?: false
}

export const BROWSER_RULES: Rules<InBrowser> = { browser: is.oneOf(false) }

/** `undefined` for a pipeline that runs in this process. */
export function browserHost(_options: TransformersJsOptions): Host | undefined {
  return undefined
}
