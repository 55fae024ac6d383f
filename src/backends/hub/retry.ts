import { setTimeout as sleep } from 'node:timers/promises'

const BUSY = [408, 429, 500, 502, 503, 504]
const BROKEN = /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|\w+_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH))$/
const RETRIES = 4
const FIRST_WAIT_MS = { busy: 1000, broken: 100 }
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_MS = 301_000

export class HubRefusal extends Error {
  readonly status: number
  readonly headers: Headers

  constructor({ status, headers }: Response) {
    const denied = ': the repository is private, gated or absent. Check its name, or set HF_TOKEN'
    const limited = ': too many requests. HF_TOKEN raises the limit, and a kept cache spares it'
    const hints = { 401: denied, 403: denied, 404: ': no such repository, revision or file', 429: limited }
    super(`HTTP ${status}${hints[status as 404] ?? ''}`)
    this.status = status
    this.headers = headers
  }
}

/** The hub went silent, or a body ended early. */
export class BrokenTransfer extends Error {}

export interface Watcher {
  signal: AbortSignal | undefined
  say: (text: string) => void
}

/** Tries again while the hub is busy or the connection breaks. An attempt that raises `reached` is not counted. */
export async function retrying<T>(attempt: () => Promise<T>, { signal, say }: Watcher, reached = () => 0): Promise<T> {
  for (let failures = 0, best = 0; ; failures++) {
    try {
      return await attempt()
    } catch (error) {
      if (reached() > best) [best, failures] = [reached(), 0]
      const wait = waitAfter(error, 2 ** failures)
      if (wait === undefined || failures >= RETRIES) throw error
      if (error instanceof HubRefusal) say(`HTTP ${error.status}, so trying again in ${Math.ceil(wait / 1000)} s`)
      await sleep(wait, undefined, { signal })
    }
  }
}

function waitAfter(error: unknown, factor: number): number | undefined {
  if (!(error instanceof HubRefusal)) {
    const { code = '' } = ((error as Error | undefined)?.cause ?? {}) as NodeJS.ErrnoException
    return error instanceof BrokenTransfer || BROKEN.test(code) ? FIRST_WAIT_MS.broken * factor : undefined
  }
  if (!BUSY.includes(error.status)) return undefined
  const [, reset] = /;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(error.headers.get('ratelimit') ?? '') ?? []
  const seconds = reset === undefined ? parseFloat(error.headers.get('retry-after') ?? '') : Number(reset) + 1
  return seconds >= 0 ? Math.min(seconds * 1000, LONGEST_WAIT_MS) : FIRST_WAIT_MS.busy * factor
}
