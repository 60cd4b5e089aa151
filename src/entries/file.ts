export { type FileStoreOptions, fileStore } from "../adapters/file-store/file-store.ts";
