import type { Browser } from 'playwright-core'
import { messageOf } from '../../base/errors.ts'
import { printableLines } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { loadPeer } from '../../formats/peer.ts'
import type { DeviceRequest } from '../device.ts'
import { guardGroup } from '../process-group.ts'
import type { BrowserOptions } from './options.ts'
import { needBrowser } from './program.ts'
import { LOOPBACK } from './site.ts'

export interface LaunchedBrowser {
  browser: Browser
  /** Ends every process of it, whether or not they answer, and removes its profile. */
  kill(): Promise<void>
}

const START_TIMEOUT = 120_000

/** No name resolves, so neither the page nor the browser's own services reach another machine. */
const OFFLINE = ['--no-proxy-server', `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK}`]

export function flagsFor(kind: DeviceRequest['kind'], platform: string): string[] {
  if (kind === 'cpu') return [...OFFLINE, '--disable-gpu']
  // Without it an adapter has a vendor and no name.
  const named = [...OFFLINE, '--enable-webgpu-developer-features']
  if (kind === 'software') return [...named, '--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader']
  // The "unsafe" flag also turns on features that visitors lack, so it is given only where WebGPU needs it.
  const onLinux = [
    '--enable-unsafe-webgpu',
    '--enable-features=Vulkan',
    '--use-angle=vulkan',
    '--disable-vulkan-surface',
  ]
  return [...named, '--enable-gpu', ...(platform === 'linux' ? onLinux : [])]
}

export async function launchBrowser(
  where: string,
  options: BrowserOptions,
  kind: DeviceRequest['kind'],
): Promise<LaunchedBrowser> {
  const { chromium } = await loadPeer('playwright-core', `${where}({ browser })`, () => import('playwright-core'))
  const executablePath = needBrowser(where, options)
  // Only a server tells its process.
  const server = await chromium
    .launchServer({
      executablePath,
      host: LOOPBACK,
      args: [...flagsFor(kind, process.platform), ...(options.args ?? [])],
      timeout: START_TIMEOUT,
      // Playwright's handlers would end the process before the gate has reported.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error: unknown) => {
      const said = messageOf(error)
        .split('\n')
        .filter((line) => /\[err\]|exit/.test(line))
      const cause = printableLines([...new Set(said)].join('\n') || messageOf(error), 10)
      throw new Error(`${showPath(executablePath)} did not start:\n${cause}`)
    })

  // Playwright starts it as the leader of a group, and relies on it to notice that this process has gone.
  const group = guardGroup(server.process().pid)
  const kill = (): Promise<void> => server.kill().finally(() => group.kill())
  const browser = await chromium
    .connect(server.wsEndpoint(), { timeout: START_TIMEOUT })
    .catch((error: unknown) => kill().then(() => Promise.reject(error)))
  return { browser, kill }
}
