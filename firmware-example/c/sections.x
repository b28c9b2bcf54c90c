/* Follows a file of host/firmware/memory, which names FLASH and RAM. */
ENTRY(reset)

SECTIONS {
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM)) /* the first stack pointer */
    KEEP(*(.vectors))
    *(.text .text.* .rodata .rodata.*)
  } > FLASH
  .data : ALIGN(4) {
    data_start = .;
    *(.data .data.*)
    data_end = .;
  } > RAM AT > FLASH
  data_source = LOADADDR(.data);
  .bss : ALIGN(4) {
    bss_start = .;
    *(.bss .bss.* COMMON)
    end = .;
  } > RAM
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab.*) }
}
