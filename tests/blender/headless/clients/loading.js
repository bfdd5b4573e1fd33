// What the clients need in Node, which has no image decoder. Weights and bones do not depend on pictures.
import { readFileSync } from "node:fs";
import { Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export class FileLoader extends GLTFLoader {
  constructor() {
    super();
    this.register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  }

  loadAsync(file) {
    return this.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
  }
}

// Adds what a scene shows now to `found`: each bone's matrix in the world, and each morph target's weight.
export function note(scene, found) {
  scene.updateMatrixWorld();
  scene.traverse((part) => {
    // From an FBX, a bone has a copy inside it for each further mesh that it moves.
    if (part.isBone && part.name !== part.parent.name) (found.bones[part.name] ??= []).push([...part.matrixWorld.elements]);
    // A mesh with several materials loads as a group of meshes.
    const owner = part.userData.name || part.userData.originalName ? part : part.parent;
    if (!part.morphTargetDictionary || (owner !== part && owner.children[0] !== part)) return;
    for (const [key, index] of Object.entries(part.morphTargetDictionary)) {
      ((found.weights[owner.userData.name ?? owner.name] ??= {})[key] ??= []).push(part.morphTargetInfluences[index]);
    }
  });
}
