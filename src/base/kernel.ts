/**
 * Instantiates a WebAssembly module on first use. The result is `undefined` where WebAssembly or its SIMD is missing,
 * as under `--jitless`, and the caller then takes its plain path.
 */
export function lazyKernel<Exports>(wasmBase64: string): () => Exports | undefined {
  let loaded: { exports?: Exports } | undefined
  const load = (): { exports?: Exports } => {
    const bytes = Uint8Array.from(atob(wasmBase64), (character) => character.charCodeAt(0))
    if (typeof WebAssembly === 'undefined' || !WebAssembly.validate(bytes)) return {}
    return { exports: new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports as Exports }
  }
  return () => (loaded ??= load()).exports
}
