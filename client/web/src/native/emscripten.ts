/** What cmake/web.cmake has each module export, besides its own functions. */
export interface Runtime {
  HEAPU8: Uint8Array<ArrayBuffer>;
  FS: {
    writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void;
    unlink(path: string): void;
  };
  _malloc(size: number): number;
  _free(address: number): void;
  UTF8ToString(address: number): string;
  stringToNewUTF8(text: string): number;
  addFunction(callback: (value: number) => void, signature: 'vd' | 'vi'): number;
}
