/** Misuse: a wrong argument, an empty input or a broken reference. The message names the argument and the place. */
export class GateInputError extends Error {
  override readonly name = 'GateInputError'
}

/** A backend throws this for an input that it cannot take whole. A gate records the case as skipped or unsupported. */
export class DoesNotFitError extends Error {
  override readonly name = 'DoesNotFitError'
}

// By name, not `instanceof`: Vitest can load this package twice, once inlined and once from node_modules.
export function isGateInputError(error: unknown): error is GateInputError {
  return isRecord(error) && error.name === 'GateInputError'
}

export function isDoesNotFit(error: unknown): error is DoesNotFitError {
  return isRecord(error) && error.name === 'DoesNotFitError'
}

export function messageOf(error: unknown): string {
  return isRecord(error) && typeof error.message === 'string' ? error.message : String(error)
}

/** An object with named members: not null, an array or a typed array. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value)
}
