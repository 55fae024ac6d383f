// What runs in the page. The build bundles it into ../page.generated.ts, so it imports nothing from Node.
import { messageOf } from '../../../base/errors.ts'
import { fromWire, toWire } from '../wire.ts'
import { adapterInUse, findAdapter, provingGpu } from './gpu.ts'
import { callPipeline, createPipeline } from './pipelines.ts'
import { startRuntime, takePlacement } from './runtime.ts'
import { createSession, releaseSession, runSession } from './sessions.ts'

const calls = {
  findAdapter,
  adapterInUse,
  startRuntime,
  takePlacement,
  createSession,
  runSession,
  releaseSession,
  createPipeline,
  callPipeline,
}

export type PageCalls = typeof calls
export type PageReply = { value: unknown } | { name: string; message: string }

/** Fetches the call that is waiting, and posts its reply. */
export async function answer(): Promise<void> {
  const bytes = new Uint8Array(await (await fetch('call')).arrayBuffer())
  const { name, args } = fromWire(bytes) as { name: keyof PageCalls; args: unknown[] }
  const reply = await provingGpu(async () => Reflect.apply(calls[name], undefined, args) as unknown)
    .then((value) => toWire({ value }))
    .catch((error: unknown) => toWire({ name: (error as Error | undefined)?.name, message: messageOf(error) }))
  // The debugger would copy any other body to Playwright, as text.
  await fetch('reply', { method: 'POST', body: new Blob(reply as BlobPart[]) })
}
