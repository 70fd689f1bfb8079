import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** Greenlight's workflows and the textbook one, bundled as the build does it. */
export function bundleWithTextbook() {
  const workflowsPath = fileURLToPath(new URL('textbook-workflow.ts', import.meta.url));
  return bundleWorkflowCode({
    workflowsPath,
    preloadModules: [workflowsPath],
    payloadConverterPath: fileURLToPath(new URL('../../workflows/payload-converter.ts', import.meta.url)),
    logger: new DefaultLogger('ERROR'),
  });
}
