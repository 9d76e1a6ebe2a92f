//! A safe wrapper of the few htslib calls that are needed. All the project's unsafe code is here.
//!
//! This build of htslib has no network code, and is never asked for bases or TLEN, so it needs no reference.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use cnveyor_model::depth::Alignment;
use cnveyor_model::genome::Span;
use hts_sys::*;

const FIELDS: u32 = sam_fields_SAM_FLAG
    | sam_fields_SAM_RNAME
    | sam_fields_SAM_POS
    | sam_fields_SAM_MAPQ
    | sam_fields_SAM_CIGAR
    | sam_fields_SAM_RNEXT
    | sam_fields_SAM_PNEXT;

/// An open file. Each pointer is null or owned by this value alone, and is freed when it is dropped.
pub(super) struct File {
    file: *mut htsFile,
    header: *mut sam_hdr_t,
    record: *mut bam1_t,
    index: *mut hts_idx_t,
    iterator: *mut hts_itr_t,
}

/// A stream over a copy of `bytes`.
fn memory_stream(bytes: &[u8]) -> Result<*mut hFILE> {
    // SAFETY: the buffer holds `bytes.len()` bytes, and the stream takes it over and frees it with `free`.
    let stream = unsafe {
        let buffer = malloc(bytes.len() as _);
        ensure!(!buffer.is_null(), "out of memory");
        buffer.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        hopen(c"mem:".as_ptr(), c"r:".as_ptr(), buffer, bytes.len())
    };
    ensure!(!stream.is_null(), "out of memory");
    Ok(stream)
}

/// An absolute path, which htslib cannot take for a URL.
fn c_path(path: &Path) -> Result<CString> {
    Ok(CString::new(std::path::absolute(path)?.as_os_str().as_bytes())?)
}

impl File {
    fn new(open: impl FnOnce() -> *mut htsFile, with_groups: bool) -> Result<Self> {
        // SAFETY: each pointer is checked before it is passed on.
        unsafe {
            hts_set_log_level(htsLogLevel_HTS_LOG_OFF);
            let mut this =
                Self { file: open(), header: null_mut(), record: bam_init1(), index: null_mut(), iterator: null_mut() };
            ensure!(
                !this.file.is_null() && !this.record.is_null(),
                "the header cannot be read, so the file is damaged"
            );
            let fields = FIELDS | if with_groups { sam_fields_SAM_RGAUX } else { 0 };
            hts_set_opt(this.file, hts_fmt_option_CRAM_OPT_REQUIRED_FIELDS, fields as c_int);
            hts_set_opt(this.file, hts_fmt_option_CRAM_OPT_DECODE_MD, 0 as c_int);
            this.header = sam_hdr_read(this.file);
            ensure!(!this.header.is_null(), "the header cannot be read, so the file is damaged");
            Ok(this)
        }
    }

    /// Opens the start of a CRAM file, up to the end of its header.
    pub fn from_memory(start: &[u8], with_groups: bool) -> Result<Self> {
        let stream = memory_stream(start)?;
        // SAFETY: the file takes over the stream, which is closed here only if that fails.
        let open = || unsafe {
            let file = hts_hopen(stream, c"-".as_ptr(), c"r".as_ptr());
            if file.is_null() {
                hclose_abruptly(stream);
            }
            file
        };
        Self::new(open, with_groups)
    }

    pub fn with_index(path: &Path, index: &Path, with_groups: bool) -> Result<Self> {
        let (name, index_name) = (c_path(path)?, c_path(index)?);
        // SAFETY: the names outlive the calls.
        let mut this = Self::new(|| unsafe { hts_open(name.as_ptr(), c"r".as_ptr()) }, with_groups)?;
        this.index = unsafe { sam_index_load2(this.file, name.as_ptr(), index_name.as_ptr()) };
        ensure!(!this.index.is_null(), "its index {} cannot be read; delete it or make it again", index.display());
        Ok(this)
    }

    pub fn header_text(&self) -> &[u8] {
        // SAFETY: the header owns its text, which has this length.
        unsafe {
            let text = sam_hdr_str(self.header);
            if text.is_null() { &[] } else { std::slice::from_raw_parts(text.cast(), sam_hdr_length(self.header)) }
        }
    }

    /// Goes on with these CRAM containers. Every record of the earlier ones must have been read.
    pub fn continue_with(&mut self, containers: &[u8]) -> Result<()> {
        // SAFETY: the union holds a CRAM decoder, whose old stream nothing else refers to.
        unsafe {
            ensure!((*self.file).format.format == htsExactFormat_cram, "not a CRAM file");
            let (decoder, stream) = ((*self.file).fp.cram, memory_stream(containers)?);
            hclose_abruptly(cram_fd_get_fp(decoder));
            cram_fd_set_fp(decoder, stream);
        }
        Ok(())
    }

    /// Goes on with the reads that overlap `span`.
    pub fn query(&mut self, span: &Span) -> Result<()> {
        ensure!(!self.index.is_null(), "there is no index");
        // SAFETY: the index is loaded, and a null iterator may be destroyed.
        unsafe {
            hts_itr_destroy(self.iterator);
            self.iterator = sam_itr_queryi(self.index, span.contig as c_int, span.start.into(), span.end.into());
        }
        ensure!(!self.iterator.is_null(), "its index does not fit it; delete that or make it again");
        Ok(())
    }

    /// The next record, with its tags.
    #[inline]
    pub fn next(&mut self) -> Result<Option<(Alignment<'_>, &[u8])>> {
        // SAFETY: the record's data has `l_data` bytes, and is not touched until `self` is borrowed again.
        let (core, data) = unsafe {
            let status = if self.iterator.is_null() {
                sam_read1(self.file, self.header, self.record)
            } else {
                let bgzf = if (*self.file).is_bgzf() != 0 { (*self.file).fp.bgzf } else { null_mut() };
                hts_itr_next(bgzf, self.iterator, self.record.cast::<c_void>(), self.file.cast())
            };
            ensure!(
                status >= -1,
                "a record cannot be decoded: the file or its index is damaged, or it uses LZMA compression"
            );
            if status == -1 {
                return Ok(None);
            }
            let record = &*self.record;
            (&record.core, std::slice::from_raw_parts(record.data, record.l_data as usize))
        };
        let (cigar, rest) = data[usize::from(core.l_qname)..].split_at(4 * core.n_cigar as usize);
        let bases = core.l_qseq as usize;
        let narrow = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let alignment = Alignment {
            contig: core.tid,
            start: narrow(core.pos),
            flags: core.flag,
            mapq: core.qual,
            mate_contig: core.mtid,
            mate_start: narrow(core.mpos),
            library: 0,
            cigar: cigar.as_chunks().0,
        };
        Ok(Some((alignment, rest.get(bases.div_ceil(2) + bases..).unwrap_or_default())))
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: all but `hts_close` accept null. A CRAM index refers to its file, so it goes first.
        unsafe {
            hts_itr_destroy(self.iterator);
            hts_idx_destroy(self.index);
            bam_destroy1(self.record);
            sam_hdr_destroy(self.header);
            if !self.file.is_null() {
                hts_close(self.file);
            }
        }
    }
}
