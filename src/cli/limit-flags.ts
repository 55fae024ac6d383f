import { snakeCase } from '../backends/abilities.ts'
import { GateInputError } from '../base/errors.ts'
import { given, is } from '../base/options.ts'
import { NAMED_TASKS, SEARCH_TASKS } from '../gates/agreement/options.ts'
import type { Setting } from '../kinds/kind.ts'
import { declaredBy } from '../kinds/limits.ts'
import { forcedText } from '../tasks/forced-text.ts'
import type { Task } from '../tasks/task.ts'
import { type Flag, numberFlag } from './command.ts'

/** The limits and settings that have a flag, the finest criterion's first. */
function flagged(task: Task): { name: string; flag: string; declared: Flag }[] {
  const declared: [string, Pick<Setting, 'help' | 'range' | 'flag'>][] = declaredBy(task.kind.criteria.toReversed())
  if ('choiceOf' in task)
    declared.push([
      'maxAccuracyDrop',
      { range: is.fraction, help: 'How far the accuracy on expected answers may fall, as a share' },
    ])
  return declared.flatMap(([name, { help, range, flag = snakeCase(name).replaceAll('_', '-') }]) =>
    help ? { name, flag, declared: numberFlag('X', range, help) } : [],
  )
}

/** Those of every task. */
export const LIMIT_FLAGS: Record<never, Flag> = Object.fromEntries(
  [forcedText, ...SEARCH_TASKS, ...Object.values(NAMED_TASKS)]
    .flatMap(flagged)
    .map(({ flag, declared }) => [flag, declared]),
)

/** The task's limits among the flags. Another task's is refused. */
export function limitsIn(where: string, flags: Record<string, unknown>, task: Task): object {
  const own = flagged(task.withQueries ?? task)
  const stray = Object.keys(LIMIT_FLAGS).find((flag) => flag in flags && !own.some((one) => one.flag === flag))
  if (stray) throw new GateInputError(`${where}: --${stray} is a limit of another task`)
  return given(Object.fromEntries(own.map(({ name, flag }) => [name, flags[flag]])))
}
