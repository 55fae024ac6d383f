// Core ML runs only on a Mac. This runs the worker on a stand-in with the parts of coremltools' interface that it uses.
import { join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { probeModel, python, runBackendContract } from '../../../../src/core.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { pretend, pretendProcessor } from '../../../support/platform.ts'
import { scratch } from '../../../support/project.ts'
import { without } from '../../../support/python.ts'

const { tokenizer } = await probeModel()

const STAND_IN = {
  'coremltools/__init__.py': `import enum
from . import models
ComputeUnit = enum.Enum("ComputeUnit", "ALL CPU_AND_GPU CPU_ONLY CPU_AND_NE")`,
  'coremltools/models/__init__.py': `from types import SimpleNamespace as Of
import numpy
class MLModel:
    function_name = None
    def __init__(self, model, compute_units):
        self.path = model
        if "functions" in model: self.function_name = "main"
    def get_compiled_model_path(self):
        if "broken" in self.path: raise Exception("This model was not loaded or compiled with the Core ML Framework.")
        return self.path
    def get_spec(self):
        inputs = [Of(name="input_ids"), Of(name="attention_mask")]
        functions = [Of(name="other", input=[Of(name="pixels")]), Of(name="main", input=inputs)]
        return Of(description=Of(input=[], functions=functions) if self.function_name else Of(input=inputs, functions=[]))
    def predict(self, data):
        if "broken" in self.path: raise RuntimeError("Error compiling model: unknown operator")
        assert data["input_ids"].shape == (1, 64) and data["input_ids"].dtype == "int32"
        return {"scores": numpy.sin([[1, 2, 3]] * (data["input_ids"] * data["attention_mask"]).sum(keepdims=True))}`,
  'coremltools/models/compute_plan.py': `from types import SimpleNamespace as Of
class MLCPUComputeDevice: pass
class MLNeuralEngineComputeDevice: pass
class MLComputePlan:
    @classmethod
    def load_from_path(cls, path, compute_units):
        heavy = MLNeuralEngineComputeDevice if compute_units.name == "CPU_AND_NE" else MLCPUComputeDevice
        work = [Of(on=heavy(), weight=0.8, blocks=[]), Of(on=MLNeuralEngineComputeDevice(), weight=0.2, blocks=[])]
        plan = cls()
        plan.model_structure = Of(program=Of(functions={"main": Of(block=Of(operations=work))}))
        if path.endswith(".mlmodel"):
            layers = [Of(type="convolution", on=MLNeuralEngineComputeDevice())] * 3
            layers += [Of(type="inner_product", on=heavy())] + [Of(type="reshape", on=MLCPUComputeDevice())] * 5
            plan.model_structure = Of(program=None, neuralnetwork=Of(layers=layers))
        return plan
    def get_compute_device_usage_for_neuralnetwork_layer(self, layer): return Of(preferred_compute_device=layer.on)
    def get_compute_device_usage_for_mlprogram_operation(self, operation): return Of(preferred_compute_device=operation.on)
    def get_estimated_cost_for_mlprogram_operation(self, operation): return operation`,
  'model.mlpackage/Manifest.json': '{}',
  'functions.mlpackage/Manifest.json': '{}',
  'broken.mlpackage/Manifest.json': '{}',
  'network.mlmodel': 'layers',
  'hook.py': `import numpy
def preprocess(state, options, settings):
    ids = numpy.full((1, settings["length"]), state["number"], "int32")
    return {"input_ids": ids, "attention_mask": numpy.eye(1, 64, dtype="int32")}`,
}

function standIn(options: (folder: string) => object) {
  pretend({ platform: 'darwin' })
  const folder = scratch(STAND_IN)
  const env = { PYTHONPATH: folder }
  return python.coreml({ model: join(folder, 'model.mlpackage'), length: 64, env, ...options(folder) })
}
const optionsOf = (keys: string) => keys.split('').map((key) => ({ key, label: key }))

test('says that Core ML needs macOS', async () => {
  pretend({ platform: 'linux' })
  await expect(opened(python.coreml({ model: 'model.mlpackage' }))).rejects.toMatchObject({
    name: 'GateInputError',
    message: 'python.coreml: Core ML runs only on macOS, and this is linux',
  })
})

describe('on a stand-in for coremltools', () => {
  const missing = without('numpy', 'tokenizers')
  beforeEach(({ skip }) => skip(...missing))

  test('keeps the contract as a text classifier', async () => {
    const ones = { type: 'int32', dims: [1, 64], data: new Int32Array(64).fill(1) }
    const samples = {
      classify: ['one', { text: 'two' }].map((state) => ({ state, options: optionsOf('abc') })),
      run: [{ input_ids: ones, attention_mask: ones }],
    }
    const result = await runBackendContract({ backend: standIn(() => ({ tokenizer })), samples })
    expect(checksWith('failed', result)).toEqual([])
    expect(result).toMatchObject({ pass: true, abilities: ['classify', 'prepare', 'run', 'contextSize', 'device'] })
  })

  test("feeds what the user's hook makes, and reads as many logits as there are options", async () => {
    const { classify } = await opened(standIn((folder) => ({ preprocess: join(folder, 'hook.py') })))
    const first = 1 / (1 + Math.exp(Math.sin(10) - Math.sin(5)))
    expect(await classify({ state: { number: 5 }, options: optionsOf('ab') })).toEqual([
      expect.closeTo(first, 6),
      expect.closeTo(1 - first, 6),
    ])
    await expect(classify({ state: { number: 5 }, options: optionsOf('abcd') })).rejects.toThrow('has room for 3')
  })

  test.for([
    ['cpu-ane', { kind: 'hardware', api: 'coreml', name: 'Apple Neural Engine' }],
    ['all', { kind: 'cpu' }],
  ] as const)('takes the device from the compute plan, not from computeUnits: %s', async ([computeUnits, device]) => {
    for (const file of ['model.mlpackage', 'network.mlmodel']) {
      const backend = standIn((folder) => ({ computeUnits, model: join(folder, file) }))
      expect((await opened(backend)).device).toMatchObject(device)
    }
  })

  test("a virtual Mac's GPU is not hardware", async () => {
    pretendProcessor('Apple M1 (Virtual)')
    expect((await opened(standIn(() => ({ computeUnits: 'cpu-ane' })))).device.kind).toBe('software')
  })

  test('feeds the default function of a package that has several', async () => {
    const input = { state: 'one', options: optionsOf('abc') }
    const [plain, several] = await Promise.all(
      ['model', 'functions'].map((name) =>
        opened(standIn((folder) => ({ tokenizer, model: join(folder, `${name}.mlpackage`) }))),
      ),
    )
    expect(await several.classify(input)).toEqual(await plain.classify(input))
  })

  test.for(['cpu', 'all'])('a model that does not compile gives the cause as it opens, on %s', async (computeUnits) => {
    const backend = standIn((folder) => ({ computeUnits, model: join(folder, 'broken.mlpackage') }))
    await expect(opened(backend)).rejects.toThrow(
      'Core ML cannot load the model: Error compiling model: unknown operator',
    )
  })
})
