// Most skills are written in English, whatever their users speak. This is no translator: it carries the
// everyday words of software work across, so that a product name is not all that such a query has to go on.

/** English, then Chinese, Japanese, Spanish and German. Latin forms are unaccented and cut before their endings. */
const GLOSSARY = `accessibility 无障碍 アクセシビリティ accesib barrierefrei, ads 广告 広告 anuncio werbung,
agent 智能体 エージェント agente agenten, alert 告警 アラート alerta, analysis 分析 解析 analis analiz analysier,
animation 动画 アニメーション animaci, api 接口 schnittstelle, app 应用 アプリ aplicaci anwendung,
architecture 架构 アーキテクチャ arquitect architektur, art 艺术 アート kunst, article 文章 記事 articulo artikel,
audio 音频 オーディオ, audit 审计 監査 auditoria, authentication 认证 鉴权 認証 autentic authentifiz,
automation 自动化 自動化 automatiz automatisier, backend 后端 バックエンド, backup 备份 バックアップ respaldo sicherung,
billing 计费 账单 課金 facturacion abrechnung, blog 博客 ブログ, branch 分支 ブランチ rama, brand 品牌 ブランド marca marke,
browser 浏览器 ブラウザ navegador, budget 预算 予算 presupuesto, build 构建 编译 ビルド compilaci kompilier,
cache 缓存 キャッシュ, calendar 日历 カレンダー calendario kalender, chart 图表 グラフ grafic diagramm,
cloud クラウド nube, cluster 集群 クラスタ, code 代码 コード codigo quelltext, commit 提交 コミット,
competitor 竞品 竞争 競合 competidor wettbewerb, compliance 合规 コンプライアンス cumplimiento,
component 组件 コンポーネント komponent, compress 压缩 圧縮 comprim komprimier, concurrency 并发 並行 concurrencia,
configuration 配置 設定 configuraci konfigur, container 容器 コンテナ contenedor, content 内容 コンテンツ contenido inhalt,
context 上下文 コンテキスト kontext, contract 合同 合约 契約 contrato vertrag, convert 转换 変換 convertir konvertier umwand,
cost 成本 费用 コスト coste costo kosten, customer 客户 顧客 cliente kunde, dashboard 仪表 看板 ダッシュボード tablero,
data 数据 データ datos daten, database 数据库 データベース datenbank, dataset 数据集 データセット datensatz,
debug 调试 排查 デバッグ depura fehlersuche, dependency 依赖 依存 dependencia abhangig,
deploy 部署 デプロイ despleg desplieg bereitstell, design 设计 設計 デザイン disen entwurf, detect 检测 検出 detecta erkenn,
development 开发 開発 desarroll entwickl, diagram 流程图 架构图 diagrama, documentation 文档 ドキュメント documentaci dokument,
download 下载 ダウンロード descarg herunterlad, email 邮件 メール correo, embedding 嵌入 埋め込み, encrypt 加密 暗号 cifra verschlussel,
error 错误 报错 异常 エラー errores fehler, evaluate 评估 评测 評価 evalua bewert, experiment 实验 実験, export 导出 エクスポート exporta,
extract 提取 抽出 extrae extrahier, failure 失败 失敗 fall fehlgeschlagen, file 文件 ファイル archivo fichero datei,
finance 财务 金融 財務 financier finanz, fix 修复 修正 arregl correg beheb, form 表单 フォーム formular,
frontend 前端 フロントエンド, game 游戏 ゲーム juego spiel, gene 基因 遺伝子, generate 生成 genera generier erzeug,
image 图片 图像 画像 imagen foto bild, incident 故障 障害 incidente storung, index 索引 インデックス indice,
inference 推理 推論 inferencia, install 安装 インストール instala installier, integration 集成 連携 integra,
interview 面试 访谈 面接 entrevista, invoice 发票 請求書 factura rechnung, language 语言 言語 idioma lenguaje sprache,
layout 布局 レイアウト, leak 泄漏 泄露 リーク fuga, legal 法律 法務 rechtlich, localization 国际化 本地化 多语言 多言語 lokalisier,
log 日志 ログ protokoll, login 登录 ログイン anmeld, marketing 营销 マーケティング, meeting 会议 会議 reunion besprechung,
memory 内存 记忆 メモリ memoria speicher, merge 合并 マージ fusiona zusammenfuhr, message 消息 メッセージ mensaje nachricht,
metrics 指标 メトリクス metrica kennzahl, microservice 微服务 マイクロサービス, migration 迁移 移行 migra migrier,
mobile 移动端 手机 モバイル movil, model 模型 モデル modelo modell, molecule 分子 molecula molekul,
monitoring 监控 監視 monitor uberwach, network 网络 ネットワーク redes netzwerk, news 新闻 ニュース noticia,
notes 笔记 ノート notas notiz, notification 通知 notifica benachrichtig, optimize 优化 最適化 optimiz optimier,
page 页面 ページ pagina seite, paper 论文 論文, password 密码 パスワード contrasena passwort, payment 支付 決済 pago cobro zahlung,
performance 性能 パフォーマンス rendimiento leistung, permission 权限 権限 permiso berechtigung, pipeline 流水线 パイプライン,
plan 计划 规划 計画 planific planung, plugin 插件 プラグイン, presentation 演示 幻灯片 スライド プレゼン diapositiva presentaci prasentation folie,
pricing 定价 价格 価格 precio preis, privacy 隐私 プライバシー privacidad datenschutz, process 处理 処理 procesa verarbeit,
product 产品 製品 producto produkt, project 项目 プロジェクト proyecto projekt, prompt 提示词 プロンプト, protein 蛋白 タンパク,
quality 质量 品質 calidad qualitat, query 查询 クエリ consulta abfrage, queue 队列 キュー warteschlange,
refactor 重构 リファクタ, release 发布 リリース lanzamiento veroffentlich, report 报告 报表 レポート informe bericht,
repository 仓库 リポジトリ repositorio, request 请求 リクエスト solicitud peticion anfrage, requirements 需求 要件 requisito anforderung,
research 研究 调研 調査 investiga forschung recherch, resume 简历 履歴書 curriculum lebenslauf, retry 重试 リトライ reintent,
review 审查 评审 レビュー revis uberpruf, risk 风险 リスク riesgo risik, robot 机器人 ロボット, routing 路由 ルーティング enruta,
sales 销售 営業 venta vertrieb, scan 扫描 スキャン escane, schedule 定时 调度 スケジュール zeitplan, scrape 爬虫 抓取 爬取 スクレイピング,
screenshot 截图 スクリーンショット, script 脚本 スクリプト skript, search 搜索 检索 検索 busca busqueda such, secret 密钥 シークレット secreto,
security 安全 セキュリティ 脆弱 seguridad sicherheit, server 服务器 サーバー servidor, service 服务 サービス servicio dienst,
skill 技能 スキル habilidad, slow 太慢 很慢 遅い lent langsam, speech 语音 音声, spreadsheet 表格 スプレッドシート tabelle,
state 状态 状態 estado zustand, statistics 统计 統計 estadistic statistik, stock 股票 株価 aktie, storage 存储 ストレージ almacena,
strategy 策略 战略 戦略 estrategia strategie, style 样式 スタイル estilo, subscription 订阅 サブスク suscripci abonnement,
subtitle 字幕 subtitulo untertitel, summarize 总结 摘要 要約 resum zusammenfass, task 任务 タスク tarea aufgabe, team 团队 チーム equipo,
template 模板 テンプレート plantilla vorlage, test 测试 テスト prueba probar testen, text 文本 テキスト texto texte,
token 令牌 トークン, training 训练 微调 学習 entrena trainier, transaction 事务 交易 トランザクション transacci transaktion,
translate 翻译 翻訳 traduc ubersetz, type 类型 型定義, upgrade 升级 アップグレード actualiz aktualisier,
upload 上传 アップロード hochlad, user 用户 ユーザー usuario nutzer, validation 校验 验证 検証 バリデーション valida validier,
vector 向量 ベクトル vektor, version 版本 バージョン, video 视频 動画, visualization 可视化 可視化 visualiza visualisier,
vulnerability 漏洞 脆弱性 vulnerabilidad schwachstelle, weather 天气 天気 clima wetter, website 网站 网页 サイト sitio webseite,
workflow 工作流 ワークフロー arbeitsablauf, write 写作 撰写 執筆 escrib redact schreib`;

/** A form this long is also looked for inside a word, as German compounds need. */
const COMPOUND_PART = 6;

let forms: { form: string; english: string; anywhere: boolean }[] | undefined;

/** The English words for what a word, or a run of Chinese or Japanese text, holds. */
export function translate(text: string): string[] {
  forms ??= GLOSSARY.split(/,\s/).flatMap((entry) => {
    const [english = "", ...others] = entry.split(" ");
    return others.map((form) => ({ form, english, anywhere: form.length >= COMPOUND_PART || form > "z~" }));
  });
  return forms
    .filter(({ form, anywhere }) => (anywhere ? text.includes(form) : text.startsWith(form)))
    .map(({ english }) => english);
}
