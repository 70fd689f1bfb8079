import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Client } from 'minio';

export const PART_BYTES = 16 * 2 ** 20;

/**
 * Uploads a file, in parts if it is large. The client's own upload in parts joins any unfinished one of the same key:
 * that takes a permission to list them, gives the file the other's metadata, and mixes two writers' parts.
 */
export async function uploadFile(
  client: Client,
  bucketName: string,
  objectName: string,
  path: string,
  headers: Record<string, string> = {},
): Promise<void> {
  if ((await stat(path)).size <= PART_BYTES) {
    await client.fPutObject(bucketName, objectName, path, headers);
    return;
  }
  const upload = await client.initiateNewMultipartUpload(bucketName, objectName, headers);
  // Of the calls that take it, only the one that completes an upload escapes it.
  const uploadID = encodeURIComponent(upload);
  try {
    const parts = [];
    for await (const bytes of createReadStream(path, { highWaterMark: PART_BYTES })) {
      const checks = {
        'Content-Length': bytes.length,
        'Content-MD5': createHash('md5').update(bytes).digest('base64'),
      };
      const partNumber: number = parts.length + 1;
      parts.push(await client.uploadPart({ bucketName, objectName, uploadID, partNumber, headers: checks }, bytes));
    }
    await client.completeMultipartUpload(bucketName, objectName, upload, parts);
  } catch (error) {
    await client.abortMultipartUpload(bucketName, objectName, uploadID).catch(() => {});
    throw error;
  }
}

/** The parts of an upload that a crash cut off stay in the bucket, though no listing of its objects shows them. */
export async function abortUploads(client: Client, bucketName: string, objectName: string): Promise<void> {
  const { uploads } = await client.listIncompleteUploadsQuery(bucketName, objectName, '', '', '');
  for (const { key, uploadId } of uploads)
    if (key === objectName) await client.abortMultipartUpload(bucketName, key, encodeURIComponent(uploadId));
}
