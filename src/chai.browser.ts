// What `/chai` is in a page.
import { addComparisons } from './chai-methods.ts'
import type inNode from './chai.ts'
import { compareImages } from './formats/image/in-page.ts'

const modelGates: typeof inNode = (chai, utils) => addComparisons(chai, utils, compareImages)

export default modelGates
