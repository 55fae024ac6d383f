#!/usr/bin/env node
import { main } from './main.ts'

// The first signal stops the run and releases its backends; a second one ends the process at once.
const interruption = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort(new Error('interrupted')))

process.exitCode = await main(process.argv.slice(2), interruption.signal)
