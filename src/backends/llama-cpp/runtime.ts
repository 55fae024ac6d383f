import { setTimeout as sleep } from 'node:timers/promises'
import type { Llama } from 'node-llama-cpp'
import { isGateInputError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { loadPeer } from '../../formats/peer.ts'
import type { LLAMA_APIS } from './options.ts'

export type Build = false | 'auto' | (typeof LLAMA_APIS)[number]

export const importLlamaCpp = (): Promise<typeof import('node-llama-cpp')> =>
  loadPeer('node-llama-cpp', 'llamaCpp()', () => import('node-llama-cpp'))

// Loading a build starts a process to try it first, so each is loaded once and kept.
const builds = new Map<Build, Promise<Llama>>()

// What llama.cpp throws says only that it failed. The cause goes to its log.
let firstLoggedError: string | undefined
const listeners = new Set<(message: string) => void>()

/** The log arrives from another thread. */
const logArrived = (): Promise<void> => sleep(20)

export async function loadBuild(gpu: Build): Promise<Llama> {
  const { getLlama, LlamaLogLevel, LlamaLogLevelGreaterThanOrEqual } = await importLlamaCpp()
  if (!builds.has(gpu)) {
    // That process inherits these flags, and Node refuses to run a file under `--input-type`.
    const at = process.execArgv.findIndex((flag) => flag.startsWith('--input-type'))
    if (at >= 0) process.execArgv.splice(at, process.execArgv[at]!.includes('=') ? 1 : 2)
    const logger: Llama['logger'] = (level, message) => {
      if (LlamaLogLevelGreaterThanOrEqual(level, LlamaLogLevel.error)) firstLoggedError ??= message.trim() || undefined
      for (const listener of listeners) listener(message)
    }
    const quiet = { logLevel: LlamaLogLevel.error, logger, progressLogs: false }
    builds.set(gpu, getLlama({ gpu, build: 'never', maxThreads: 0, ...quiet }))
  }
  return builds.get(gpu)!
}

/** Runs a call into llama.cpp. When it fails, `explain` gets the cause in one line. */
export async function withCause<T>(call: () => Promise<T>, explain: (cause: string) => Error): Promise<T> {
  firstLoggedError = undefined
  try {
    return await call()
  } catch (error) {
    if (isGateInputError(error)) throw error
    await logArrived()
    throw explain(printable(firstLoggedError ?? messageOf(error), 300))
  }
}

/** Runs a call into llama.cpp, and also gives what it logged meanwhile. */
export async function withLog<T>(llama: Llama, call: () => Promise<T>): Promise<[result: T, log: string]> {
  const { LlamaLogLevel } = await importLlamaCpp()
  const messages: string[] = []
  const listener = (message: string): void => void messages.push(message)
  listeners.add(listener)
  llama.logLevel = LlamaLogLevel.info
  try {
    const result = await call()
    await logArrived()
    return [result, messages.join('\n')]
  } finally {
    listeners.delete(listener)
    if (listeners.size === 0) llama.logLevel = LlamaLogLevel.error
  }
}
