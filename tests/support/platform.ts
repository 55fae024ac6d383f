import { syncBuiltinESMExports } from 'node:module'
import os from 'node:os'
import { onTestFinished, vi } from 'vitest'

/** Gives `process` the facts of another system, for the length of a test. */
export function pretend(facts: { platform?: string; arch?: string }): void {
  for (const [name, value] of Object.entries(facts)) {
    const real = Object.getOwnPropertyDescriptor(process, name)!
    Object.defineProperty(process, name, { value })
    onTestFinished(() => void Object.defineProperty(process, name, real))
  }
}

export function pretendProcessor(model: string): void {
  const renamed = os.cpus().map((cpu) => ({ ...cpu, model }))
  const spy = vi.spyOn(os, 'cpus').mockReturnValue(renamed)
  syncBuiltinESMExports()
  onTestFinished(() => {
    spy.mockRestore()
    syncBuiltinESMExports()
  })
}
