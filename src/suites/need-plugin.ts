import { inject } from 'vitest'
import { GateInputError } from '../base/errors.ts'
import { isRelease } from '../report/policy.ts'
import { HAS_PLUGIN } from '../report/record.ts'

/** Release mode is the reporter's work, so without the plugin the variable would do nothing. */
export function needPluginInRelease(): void {
  if (!isRelease() || !lacksPlugin()) return
  throw new GateInputError(
    "MODEL_GATES_RELEASE=1 needs the plugin, which judges the release. Add modelGates() from 'vitest-model-gates/plugin' to the plugins of your Vitest config.",
  )
}

function lacksPlugin(): boolean {
  try {
    return !inject(HAS_PLUGIN as never)
  } catch {
    // This is no test file, but a global setup or a script.
    return false
  }
}
