#!/usr/bin/env node
import { main } from './main.ts'

// The first signal stops the run and releases its backends; a second one ends the process at once.
const interruption = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) {
  // Not `once`: a library's handler that finds itself the only one raises the signal again.
  process.on(signal, () =>
    interruption.signal.aborted ? process.exit(130) : interruption.abort(new Error('interrupted')),
  )
}

process.exitCode = await main(process.argv.slice(2), interruption.signal)
