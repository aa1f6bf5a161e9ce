import { minioTasks, s3Tasks } from "../../tasks/storage/s3.ts";

export { createRun } from "../../tasks/data-factory/create-run.ts";
export * from "../../tasks/storage/azure-blob.ts";
export { eventGridTrigger } from "../../triggers/event-grid/trigger.ts";
export { azureBlobTrigger } from "../../triggers/storage/azure-blob.ts";
export { localTrigger } from "../../triggers/storage/local.ts";
export { minioTrigger, s3Trigger } from "../../triggers/storage/s3.ts";

export const {
  Upload: s3Upload,
  Download: s3Download,
  List: s3List,
  Downloads: s3Downloads,
  Copy: s3Copy,
  Delete: s3Delete,
  DeleteList: s3DeleteList,
  CreateBucket: s3CreateBucket,
} = s3Tasks;

export const {
  Upload: minioUpload,
  Download: minioDownload,
  List: minioList,
  Downloads: minioDownloads,
  Copy: minioCopy,
  Delete: minioDelete,
  DeleteList: minioDeleteList,
  CreateBucket: minioCreateBucket,
} = minioTasks;
