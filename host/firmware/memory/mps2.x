/* Arm MPS2 with the AN385 (Cortex-M3) or AN386 (Cortex-M4F) image */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 4M
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}
