// Work that keeps a processor busy. A draft model's purchase is such work.
export { hearRequest, speakReply } from './conversations/voice.ts';
export { assembleCut, assembleFilm } from './films/assembly.ts';
export { checkTake } from './films/critic.ts';
export { finishShot } from './films/encode-ahead.ts';
export { fitPhotoToCanvas, takeLastFrame } from './films/given-frames.ts';
export { prepareLipSync } from './films/lipsync.ts';
export { previewScene } from './films/stages.ts';
export { analyseMedia } from './projects/analyse.ts';
export { findFacesIn, transcribeChunk } from './projects/analysis-parts.ts';
export { exportFile, renderStep } from './projects/export.ts';
export { encodePreview, measurePreviewLevels } from './projects/preview.ts';
export { renderPosts } from './publishing/prepare.ts';
export { executePurchase } from './purchases/execute.ts';
export { renderAndDeliverRow } from './recipes/delivery.ts';
export { encodeSegments, mixSound } from './render/spread.ts';
