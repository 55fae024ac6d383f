// One page in a browser of its own, and calls to the functions of page/index.ts.
import { basename } from 'node:path'
import type { Page } from 'playwright-core'
import { DoesNotFitError, GateInputError, messageOf } from '../../base/errors.ts'
import { formatCount, printable } from '../../base/text.ts'
import type { DeviceRequest } from '../device.ts'
import { launchBrowser } from './launch.ts'
import type { BrowserOptions } from './options.ts'
import { pageSource } from './page.generated.ts'
import type { PageCalls, PageReply } from './page/index.ts'
import { openSite, type Site } from './site.ts'
import { fromWire, toWire } from './wire.ts'

export interface TabPlan {
  /** The backend, as its errors name it. */
  where: string
  options: BrowserOptions
  kind: DeviceRequest['kind']
  /** For each name that the page imports: its file, and then those that it loads from beside itself. */
  modules: Record<string, string[]>
  /** Other names, each for one of `modules`. */
  aliases: Record<string, string>
  signal: AbortSignal
}

export interface Tab {
  site: Site
  /** One at a time, in order. After a crash or a time-out, every call fails in the same way. */
  call<Name extends keyof PageCalls>(
    name: Name,
    ...args: Parameters<PageCalls[Name]>
  ): Promise<Awaited<ReturnType<PageCalls[Name]>>>
  close(): Promise<void>
}

const TIMEOUT = 300_000
const LINES_SHOWN = 8
const CRASHED = 'the page crashed, as it does when it runs out of memory'

const text = (source: string): Uint8Array[] => [Buffer.from(source)]

function serveModules({ files }: Site, { modules, aliases }: TabPlan): void {
  const imports: Record<string, string> = {}
  for (const [name, paths] of Object.entries(modules)) {
    for (const path of paths) files.set(`modules/${name}/${basename(path)}`, path)
    imports[name] = `./modules/${name}/${basename(paths[0]!)}`
  }
  for (const [alias, name] of Object.entries(aliases)) imports[alias] = imports[name]!
  const importMap = `<script type="importmap">${JSON.stringify({ imports })}</script>`
  files.set('index.html', text(`<!doctype html><link rel="icon" href="data:,">${importMap}`))
  files.set('page.js', text(pageSource))
}

export async function openTab(plan: TabPlan): Promise<Tab> {
  const { where, options, kind, signal } = plan
  signal.throwIfAborted()
  const { timeout = TIMEOUT } = options
  const launched = await launchBrowser(where, options, kind)
  const site = await openSite().catch((error: unknown) => launched.kill().then(() => Promise.reject(error)))
  serveModules(site, plan)

  let lines: string[] = []
  const hear = (line: string): void => void (lines = [...lines, ...line.trim().split('\n')].slice(-LINES_SHOWN))
  const withConsole = (what: string): Error => {
    const shown = lines.map((line) => `  ${printable(line.replaceAll(site.url, ''), 300)}`)
    return new Error([what, ...(shown.length > 0 ? ["The console's last lines:", ...shown] : [])].join('\n'))
  }

  const ended = new AbortController()
  let closing: Promise<unknown> | undefined
  async function end(reason: unknown): Promise<void> {
    ended.abort(reason)
    signal.removeEventListener('abort', stop)
    await (closing ??= Promise.allSettled([launched.kill(), site.close()]))
  }
  const stop = (): void => void end(withConsole(`the page was stopped: ${printable(messageOf(signal.reason), 200)}`))
  const fail = (what: string): Promise<void> => end(withConsole(`${what}.`))

  /** A page that hangs or has crashed settles nothing, so this does. */
  async function watched<T>(work: () => Promise<T>, limit: number): Promise<T> {
    const timer = setTimeout(
      () =>
        void fail(
          `the page did not answer in ${formatCount(limit)} ms, and was closed. browser.timeout sets that limit`,
        ),
      Math.min(limit, 2 ** 31 - 1),
    )
    try {
      ended.signal.throwIfAborted()
      return await work()
    } catch (error) {
      // Closing the browser rejects the work.
      await fail(/crash/i.test(messageOf(error)) ? CRASHED : `the page was lost: ${printable(messageOf(error), 200)}`)
      throw ended.signal.reason
    } finally {
      clearTimeout(timer)
    }
  }

  signal.addEventListener('abort', stop)
  if (signal.aborted) stop()
  launched.browser.on('disconnected', () => void fail('the browser ended before the gate did'))
  const page = await watched(async (): Promise<Page> => {
    const opened = await launched.browser.newPage()
    opened.on('console', (message) => hear(message.text()))
    opened.on('pageerror', (error) => hear(error.message))
    opened.on('crash', () => void fail(CRASHED))
    await opened.goto(`${site.url}index.html`, { timeout: 0 })
    return opened
  }, TIMEOUT)

  async function send(name: string, args: unknown[]): Promise<unknown> {
    site.files.set('call', toWire({ name, args }))
    // As text, since Vitest rewrites the imports of a function.
    await watched(() => page.evaluate('import("./page.js").then((page) => page.answer())'), timeout)
    const reply = fromWire(site.posted!) as PageReply
    site.posted = undefined
    if ('value' in reply) return reply.value
    const message = reply.message.replaceAll(site.url, '')
    if (reply.name === 'GateInputError') throw new GateInputError(message)
    if (reply.name === 'DoesNotFitError') throw new DoesNotFitError(message)
    throw withConsole(printable(message, 600))
  }

  let last: Promise<unknown> = Promise.resolve()
  return {
    site,
    call: (name, ...args) => (last = last.catch(() => {}).then(() => send(name, args))) as never,
    close: () => end(new Error('the page is closed')),
  }
}
